"""An applicant, an owner and staff do in GraphQL what they do in REST, under the same rules."""

import json

import pytest

from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, Ownership, Submission
from aggregator.store.credentials import identify, new_reader
from api import limits
from api.graphql.request_parsing import kind_of_work
from api.limits import Limit
from api.policies import Work
from tests.support.api import Api
from tests.support.sites import Reply, ago, item, rss


def answer_to(caller, query, **body):
    return caller.call("POST", "/graphql/", {"query": query, **body}).json()


def refusal_of(caller, query, **body):
    (error,) = answer_to(caller, query, **body)["errors"]
    return error["extensions"]


def new_owner(blog):
    token = new_reader()
    Ownership.objects.create(reader=identify(f"Bearer {token}"), blog_id=blog.id, proof="x", verified_at=ago())
    return Api(token)


@pytest.fixture
def tea(blog):
    return blog.publish(item("Tea", date=ago(days=1)), item("Rain", date=ago(days=2)))


@pytest.fixture
def owner(tea):
    return new_owner(tea)


@pytest.fixture
def limited(settings, no_tries_yet):
    settings.RATE_LIMIT = (100_000, 60)


def test_an_applicant_reads_the_answer_by_its_key_and_it_is_never_cached(lasting_cache, api, site):
    site.pages["/new"] = rss(item("Hello"))
    key = api.graphql(f'mutation {{ submitBlog(url: "{site.url}/new", contact: "Ann") {{ key }} }}')["submitBlog"][
        "key"
    ]
    query = "query($key: String!) { submission(key: $key) { status found { posts { title } } } }"
    assert api.graphql(query, key=key)["submission"] == {"status": "pending", "found": None}
    poll_due([Submission.objects.get(contact="Ann").blog_id])
    response = api.call("POST", "/graphql/", {"query": query, "variables": {"key": key}})
    assert response.json()["data"]["submission"]["found"] == {"posts": [{"title": "Hello"}]}
    assert response["Cache-Control"] == "private, no-store"
    assert api.graphql(query, key="another\0")["submission"] is None


def test_a_reader_claims_a_blog_learns_why_the_proof_fails_proves_it_and_gives_it_up(tea, reader):
    def claim():
        return reader.graphql(f"mutation {{ claimBlog(blog: {tea.id}) {{ proof verified code }} }}")["claimBlog"]

    tea.set(url="")
    proof = claim()["proof"]
    assert claim()["code"] == "proof_not_found"
    tea.site.pages[tea.path] = Reply(status=500)
    assert claim()["code"] == "blog_unreadable"
    assert reader.post("me/blogs/", {"blog": tea.id}, 200)["code"] == "blog_unreadable"
    assert refusal_of(reader, f"{{ ownPosts(id: {tea.id}) {{ id }} }}")["code"] == "not_owner"
    tea.site.pages[tea.path] = rss(head=f"<description>{proof}</description>")
    assert claim() == {"proof": proof, "verified": True, "code": None}

    claims = f"{{ ownBlogs {{ blog }} ownBlog(id: {tea.id}) {{ clicks }} }}"
    assert reader.graphql(claims) == {"ownBlogs": [{"blog": tea.id}], "ownBlog": {"clicks": 0}}
    assert Api(new_reader()).graphql(claims) == {"ownBlogs": [], "ownBlog": None}
    reader.graphql(f"mutation {{ removeOwnBlog(id: {tea.id}) }}")
    assert reader.graphql(claims) == {"ownBlogs": [], "ownBlog": None}


def test_an_argument_that_is_left_out_changes_nothing_and_null_clears(tea, owner, smtp):
    query = f"mutation($email: String) {{ editOwnBlog(id: {tea.id}, email: $email) {{ email }} }}"
    assert owner.graphql(query, email="ann@mail.example")["editOwnBlog"]["email"] == "ann@mail.example"
    assert owner.graphql(query)["editOwnBlog"]["email"] == "ann@mail.example"
    assert owner.graphql(query, email=None)["editOwnBlog"]["email"] is None
    assert len(smtp.mails) == 1


def test_an_owner_edits_their_blog_is_told_that_a_move_must_wait_and_leaves(tea, owner, other_site):
    query = f"""mutation($feed: String) {{
        editBlog(id: {tea.id}, name: "Ann", feedUrl: $feed) {{ moveMustWait blog {{ name feedUrl }} }} }}"""
    blog = {"name": "Ann", "feedUrl": f"{tea.site.url}/moved"}
    tea.set(feed_url=f"{tea.site.url}/feed")
    assert owner.graphql(query, feed=blog["feedUrl"])["editBlog"] == {"moveMustWait": False, "blog": blog}
    assert owner.graphql(query, feed=f"{other_site().url}/feed")["editBlog"] == {"moveMustWait": True, "blog": blog}
    owner.graphql(f"mutation {{ removeBlog(id: {tea.id}) }}")
    assert tea.row.status == Blog.Status.HIDDEN


def test_an_owner_hides_corrects_and_restores_a_post(tea, owner):
    post = tea.post("Rain").pk
    hidden = owner.graphql(f'mutation {{ editPost(id: {post}, hidden: true, language: "si") {{ state language }} }}')
    assert hidden["editPost"] == {"state": "retracted", "language": "si"}
    second = owner.graphql(f"{{ ownPosts(id: {tea.id}, offset: 1, limit: 1) {{ title state }} }}")
    assert second["ownPosts"] == [{"title": "Rain", "state": "retracted"}]
    owner.graphql(f"mutation {{ editPost(id: {post}, hidden: false) {{ id }} }}")
    assert tea.titles == ["Tea", "Rain"]


def test_staff_use_the_same_mutations(tea, staff, owner, travel):
    post = tea.post("Rain").pk
    hidden = staff.graphql(
        f'mutation {{ editPost(id: {post}, hidden: true, categories: ["travel"]) {{ state categories }} }}'
    )
    assert hidden["editPost"] == {"state": "hidden", "categories": ["travel"]}
    show = f"mutation {{ editPost(id: {post}, hidden: false) {{ id }} }}"
    assert refusal_of(owner, show)["code"] == "post_not_hidden_by_owner"
    paused = staff.graphql(f'mutation {{ editBlog(id: {tea.id}, status: "paused") {{ blog {{ status }} }} }}')
    assert paused["editBlog"]["blog"]["status"] == "paused"
    staff.graphql(f"mutation {{ removeBlog(id: {tea.id}) }}")
    assert not Blog.objects.exists()
    assert refusal_of(staff, f"mutation {{ removeBlog(id: {tea.id}) }}")["code"] == "not_found"


def as_mutation(name, arguments):
    def camel_case(snake_case):
        first, *others = snake_case.split("_")
        return first + "".join(word.title() for word in others)

    listed = ", ".join(f"{camel_case(key)}: {json.dumps(value)}" for key, value in arguments.items())
    return f"{name}({listed})" if name.startswith("remove") else f"{name}({listed}) {{ __typename }}"


REQUESTS = {
    "submitBlog": ("POST", "submissions/"),
    "claimBlog": ("POST", "me/blogs/"),
    "editOwnBlog": ("PATCH", "me/blogs/{id}/"),
    "removeOwnBlog": ("DELETE", "me/blogs/{id}/"),
    "editBlog": ("PATCH", "blogs/{id}/"),
    "removeBlog": ("DELETE", "blogs/{id}/"),
    "editPost": ("PATCH", "posts/{id}/"),
}


def code_in_both(caller, name, body, blog):
    """Sends one write to each API, checks that they refuse it alike, and returns the code."""
    method, path = REQUESTS[name]
    named = {"id": blog.post("Tea").pk if name == "editPost" else blog.id} if "{id}" in path else {}
    problem = caller.call(method, path.format(**named), body).json()
    in_graphql = refusal_of(caller, f"mutation {{ {as_mutation(name, named | body)} }}")
    assert in_graphql == {key: problem[key] for key in ("status", "code", "parameter") if key in problem}
    return problem["code"]


def test_both_apis_refuse_a_mistake_alike(tea, owner, member):
    for name, body, code in [
        ("submitBlog", {"url": "my blog"}, "invalid_address"),
        ("submitBlog", {"url": ""}, "empty_value"),
        ("claimBlog", {"blog": 0}, "not_found"),
        ("editOwnBlog", {"email": "ann"}, "invalid_email"),
        ("editBlog", {"name": "a" * 301}, "too_long"),
        ("editBlog", {"filter": "("}, "invalid_pattern"),
        ("editBlog", {"excerpt_only": None}, "invalid_parameter"),
        ("editBlog", {"feed_url": member().url}, "already_a_member"),
        ("editBlog", {"status": "paused"}, "staff_only_field"),
        ("editPost", {"categories": []}, "staff_only_field"),
        ("editPost", {"language": "?"}, "invalid_language"),
    ]:
        assert code_in_both(owner, name, body, tea) == code


def test_both_apis_refuse_whoever_has_not_proved_the_blog_theirs(tea, member, api):
    neighbour = new_owner(member())
    neighbour.post("me/blogs/", {"blog": tea.id})
    for name in ("editOwnBlog", "editBlog", "removeBlog", "editPost"):
        assert code_in_both(neighbour, name, {}, tea) == "not_owner"
        assert code_in_both(api, name, {}, tea) == "token_required"


def test_each_alias_counts_against_the_limit_that_a_blogs_owners_share_in_both_apis(tea, owner, limited):
    fifteen = " ".join(f"a{number}: editPost(id: {tea.post('Tea').pk}) {{ id }}" for number in range(15))
    for _ in range(limits.OWNERS_WRITES.count // 15):
        owner.graphql(f"mutation {{ {fifteen} }}")
    assert code_in_both(owner, "claimBlog", {"blog": tea.id}, tea) == "too_many_owner_writes"
    elsewhere = new_owner(tea)
    elsewhere.client.defaults["HTTP_X_FORWARDED_FOR"] = "192.0.2.1"
    for name in ("editOwnBlog", "removeOwnBlog", "editBlog", "removeBlog", "editPost"):
        assert code_in_both(elsewhere, name, {}, tea) == "too_many_owner_writes"


def test_each_alias_counts_against_the_limit_on_submissions(api, site, limited):
    six = " ".join(f'a{number}: submitBlog(url: "{site.url}/{number}") {{ key }}' for number in range(6))
    assert refusal_of(api, f"mutation {{ {six} }}")["code"] == "too_many_submissions"
    assert Submission.objects.count() == 5


def test_a_limit_keeps_its_code_for_a_client_key(rf, no_tries_yet, monkeypatch):
    monkeypatch.setattr(limits, "CLIENT_KEY_MULTIPLIER", 1)
    request = rf.get("/", **{limits.CLIENT_KEY: "a key"})
    limit = Limit("emails", 1, 60, code=limits.EMAILS.code)
    limits.spend(limit, request)
    with pytest.raises(limits.TooSoon) as refused:
        limits.spend(limit, request)
    assert refused.value.code == "too_many_emails"


LEAVE = "removeBlog(id: 1)"


@pytest.mark.parametrize(
    "query",
    [
        f"mutation {{ {LEAVE} __typename }}",
        f"mutation {{ ... {{ ...f }} }} fragment f on Mutation {{ gone: {LEAVE} }}",
        f"mutation {{ ...f }} fragment f on Mutation {{ {LEAVE} ...f }}",
    ],
)
def test_a_slow_mutation_gets_a_slow_thread_however_it_is_written(query):
    assert kind_of_work("POST", json.dumps({"query": query}).encode()) == Work.SLOW


@pytest.mark.parametrize(
    "query",
    [
        f"mutation {{ a: {LEAVE} b: {LEAVE} }}",
        f"mutation {{ createReader ...f }} fragment f on Mutation {{ {LEAVE} }}",
        f"mutation {{ {LEAVE} }}" + " " * 5000,
        f"mutation First {{ {LEAVE} }} mutation Second {{ createReader }}",
    ],
    ids=["twice", "with another", "in a long document", "not named"],
)
def test_a_slow_mutation_that_gets_no_slow_thread_is_refused(staff, query):
    assert kind_of_work("POST", json.dumps({"query": query}).encode()) == Work.WRITE
    assert refusal_of(staff, query)["code"] == "too_costly"
