"""Holds the Celery tasks, in a module for each queue, and the schedule on which beat sends them.

A message only names a task. The task reads what there is to do from the database, so a lost message costs only time.
"""
