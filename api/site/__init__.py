"""Serves the community's site: its first answers, the files of clients/web, its sitemap and robots.txt."""
