"""What follows from the posts: mentions, totals, learned categories, related posts and stories."""
