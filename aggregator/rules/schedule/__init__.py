"""Decides when each blog should be polled. The rules are pure: the time and the jitter are passed in.

Times are Unix timestamps and durations are seconds, unless a name says otherwise.
"""
