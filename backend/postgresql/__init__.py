"""Django's PostgreSQL backend, with settings for each transaction and two small savings on each request."""
