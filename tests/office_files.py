"""The smallest archives and Office files that their readers accept."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

_ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table", "style")
)
_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_SLIDES = (
    f'xmlns:p="{_SCHEMAS}/presentationml/2006/main" xmlns:a="{_SCHEMAS}/drawingml/2006/main" xmlns:r="{_RELATIONS}"'
)


def zipped(files):
    with ZipFile(output := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def opendocument(kind, body, styles=""):
    content = (
        f"<office:document-content {_ODF}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def presentation(*slides):
    """Each slide is its title, its text and whether it is shown. All have the same speaker's note."""
    numbers = range(len(slides))
    ids = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in numbers)
    files = {
        "_rels/.rels": _relations("officeDocument", "ppt/presentation.xml"),
        "ppt/presentation.xml": f"<p:presentation {_SLIDES}><p:sldIdLst>{ids}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relations("slide", *(f"slides/slide{n}.xml" for n in numbers)),
        "ppt/notesSlides/note.xml": f"<p:notes {_SLIDES}>{_shapes(body='Do not mention the cuts.')}</p:notes>",
    }
    for n, (title, text, is_shown) in enumerate(slides):
        shapes = _shapes(title=title, body=text)
        files[f"ppt/slides/slide{n}.xml"] = f'<p:sld {_SLIDES} show="{is_shown:d}">{shapes}</p:sld>'
        files[f"ppt/slides/_rels/slide{n}.xml.rels"] = _relations("notesSlide", "../notesSlides/note.xml")
    return zipped(files)


def _relations(kind, *targets):
    links = (f'<Relationship Id="r{n}" Type="{_RELATIONS}/{kind}" Target="{to}"/>' for n, to in enumerate(targets))
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(links)}</Relationships>'


def _shapes(**texts):
    shapes = "".join(
        f'<p:sp><p:nvSpPr><p:cNvPr id="1" name=""/><p:nvPr><p:ph type="{kind}"/></p:nvPr></p:nvSpPr>'
        f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
        for kind, text in texts.items()
    )
    return f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"
