from aggregator.intake.joining.submissions import submit
from aggregator.people.members import applicants


def test_a_bulk_decision_is_emailed_and_the_admin_sees_who_was_told(admin, smtp, site):
    ann = submit(f"{site.url}/ann", "ann@mail.example")
    bo = submit(f"{site.url}/bo", "Phone me")
    assert "Not answered yet" in admin.get("submission/")
    admin.bulk("submission/", "approve", [ann.pk, bo.pk])
    assert "About to be emailed" in admin.get("submission/")
    applicants.tell_applicants()
    assert [mail["To"] for mail in smtp.mails] == ["ann@mail.example"]
    assert "<dd>Emailed" in admin.get(f"submission/{ann.pk}/change/")
    assert "<dd>No email address" in admin.get(f"submission/{bo.pk}/change/")
