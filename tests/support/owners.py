"""Reads the emails that blogs' owners are sent."""

import re

from aggregator.models import Job
from aggregator.people.members import notices
from tasks.deliveries import warn_blog_owners


def link_in(mail):
    return re.search(r"/email/[\w-]+/(\?lang=\w+)?", mail.get_content())[0]


def warnings_sent(smtp):
    """Runs the task that writes to owners, and returns the emails that it sent."""
    Job.objects.filter(name=notices.JOB).delete()
    smtp.mails.clear()
    warn_blog_owners.run()
    return list(smtp.mails)
