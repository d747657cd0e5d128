from playwright.sync_api import expect


def test_a_new_password_and_what_to_type_fit_on_a_phone(owner, server):
    owner.set_viewport_size({"width": 360, "height": 640})
    owner.goto("/settings/")
    owner.get_by_label("The app’s name").fill("Phone")
    owner.get_by_role("button", name="Make a password").click()
    values = owner.get_by_role("group", name="What to type in the app")
    expect(values).to_be_focused()
    expect(values).to_be_in_viewport(ratio=0.99)
    password = owner.inner_text("#new-password")
    assert values.locator("code").all_inner_texts() == [password, server.base, f"{server.base}/fever/", "ada"]
    assert owner.evaluate("document.documentElement.scrollWidth") <= 360
