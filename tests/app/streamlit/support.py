"""Reading and pressing a page under AppTest."""


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception
    return app


def shown(elements):
    """Their text, without the escapes that keep it from being read as Markdown."""
    return " ".join(element.value for element in elements).replace("\\", "").replace("\u2060", "")


def words(app):
    return shown([*app.markdown, *app.caption, *app.info, *app.warning, *app.success, *app.error])


def upload(app, *files):
    uploader = app.file_uploader[0]
    chosen = [(name, content, "text/plain") for name, content in files]
    assert not uploader.set_value(chosen if uploader.accept_multiple_files else chosen[0]).run().exception
    return app
