"""Lets an admin edit the topic rules for the whole site."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from aggregator.admin.base import FormPageAdmin
from aggregator.admin.blog_forms import RulesForm
from aggregator.admin.pages import is_valid_and_not_cancelled, render_page, render_preview
from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.models import Post, SiteFilter
from aggregator.operations.moderation.rule_previews import preview_rules
from aggregator.store.posts import blog_work, topic_filtering


class SiteFilterAdmin(FormPageAdmin):
    """Shows a form in place of a list, because the site has only one filter."""

    read_only_on_mirror = True

    def form_view(self, request: HttpRequest) -> HttpResponse:
        form = RulesForm(topic_filtering.site_rules(), self.posted_data(request))
        if not is_valid_and_not_cancelled(request, form):
            submit = "Preview" if self.has_change_permission(request) else ""
            template = "admin/blogwire/site_filter.html"
            return render_page(self, request, template, title="Site filter", form=form, submit=submit)
        if "rules_previewed" not in request.POST:
            preview = preview_rules(Post.objects.all(), lambda blog: TopicFilter(TopicRules.of(blog), form.rules))
            template = "admin/blogwire/new_rules.html"
            return render_preview(self, request, template, title="Use these rules?", preview=preview, is_for_site=True)
        blog_work.set_site_rules(form.rules)
        self.log_change(request, SiteFilter.objects.get(), [{"changed": {"fields": form.changed_data}}])
        messages.success(request, "Saved. The newest posts have been filtered again, and any others follow shortly.")
        return HttpResponseRedirect(request.path)
