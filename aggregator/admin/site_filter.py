"""The topic rules for the whole site."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern

from aggregator.admin.base import BaseAdmin
from aggregator.admin.blog_forms import RulesForm
from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.models import Post, SiteFilter
from aggregator.operations.moderation.rule_previews import preview_rules
from aggregator.store.posts import blog_work, topic_filtering


class SiteFilterAdmin(BaseAdmin):
    mirrored = True
    can_add = False

    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.changelist_view, "changelist")]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        may_edit, posted = self.has_change_permission(request), request.method == "POST"
        if not self.has_view_permission(request) or (posted and not may_edit):
            raise PermissionDenied
        form = RulesForm(topic_filtering.site_rules(), request.POST if posted else None)
        if not self.is_going_ahead(request, form):
            return self.page(request, "site_filter", "Site filter", form=form, submit="Preview" if may_edit else "")
        if "rules_previewed" not in request.POST:
            preview = preview_rules(Post.objects.all(), lambda blog: TopicFilter(TopicRules.of(blog), form.rules))
            return self.asking_again(request, "new_rules", "Use these rules?", preview=preview, is_for_site=True)
        blog_work.set_site_rules(form.rules)
        self.log_change(request, SiteFilter.objects.get(), [{"changed": {"fields": form.changed_data}}])
        messages.success(request, "Saved. The newest posts have been filtered again, and any others follow shortly.")
        return HttpResponseRedirect(request.path)
