from aggregator.models.access import ClientKey, Mark, Reader, SavedList, StaffToken
from aggregator.models.blogs import Address, Blog, Group, Submission
from aggregator.models.counts import Click, Ranking, Tally
from aggregator.models.jobs import Job
from aggregator.models.polls import Platform, Poll, Subscription
from aggregator.models.posts import Category, Label, Picture, Post, SearchText
from aggregator.models.sync import Change, ChangeLog, Delivery, Webhook

__all__ = [
    "Address",
    "Blog",
    "Category",
    "Change",
    "ChangeLog",
    "Click",
    "ClientKey",
    "Delivery",
    "Group",
    "Job",
    "Label",
    "Mark",
    "Picture",
    "Platform",
    "Poll",
    "Post",
    "Ranking",
    "Reader",
    "SavedList",
    "SearchText",
    "StaffToken",
    "Submission",
    "Subscription",
    "Tally",
    "Webhook",
]
