"""What all the domain shares: this site's address, its credentials, its jobs' locks, and whether it is a mirror."""
