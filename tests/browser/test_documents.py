from playwright.sync_api import expect


def test_a_question_about_an_upload_is_answered_without_choosing_the_file_again(sign_in):
    page = sign_in("HR: reviews transcripts")
    page.goto("/admin/policies/document/upload/")
    file = {"name": "salary-bands.md", "mimeType": "text/markdown", "buffer": b"# Ferns\n\nWater them on Mondays."}
    page.get_by_label("Files").set_input_files(file)
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_text("(audience: HR only)")).to_be_visible()
    page.get_by_label("Leave this file out").check()
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.get_by_text("salary-bands.md was left out.")).to_be_visible()
