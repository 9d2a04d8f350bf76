"""Makes the first answer at each of the site's addresses, which can be read with no script."""
