"""How blogs and posts arrive: joining, fetching, polling, pushes and archives."""
