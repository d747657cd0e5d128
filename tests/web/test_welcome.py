from reader.models import User
from reader.web.views.account import welcome_path

FORM = {
    "username": "ada",
    "password1": "correct-horse-1",
    "password2": "correct-horse-1",
    "time_zone": "Asia/Tokyo",
}


def test_the_link_creates_the_owner_once(client, db):
    assert client.post("/welcome/guess/", FORM).status_code == 404
    assert "Your shelf is empty" in client.post(welcome_path(), FORM, follow=True).text
    client.logout()
    client.post(welcome_path(), FORM | {"username": "eve"})
    assert list(User.objects.values_list("username", "is_superuser", "time_zone")) == [
        ("ada", True, "Asia/Tokyo")
    ]
    assert client.get("/").url.startswith("/login/")


def test_a_weak_password_is_refused_in_words(client, db):
    assert (
        "too common"
        in client.post(welcome_path(), FORM | {"password1": "password", "password2": "password"}).text
    )
