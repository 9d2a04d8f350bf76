"""Runs the rounds of learning, and stores what they find: word counts, stories and learned categories."""
