"""Serves the GraphQL API, at /graphql/."""
