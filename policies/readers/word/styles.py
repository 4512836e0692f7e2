"""Word's formatting, which a paragraph or run may set itself or inherit through its style."""

from lxml.etree import _Element as Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MAX_INHERITANCE = 20

Properties = dict[str, str]
_WANTED = {
    W + name: name for name in ("b", "sz", "vanish", "strike", "dstrike", "outlineLvl", "numId", "ilvl", "vertAlign")
}


def value(element: Element | None, child: str) -> str:
    found = None if element is None else element.find(W + child)
    return "" if found is None else found.get(W + "val", "1")


def is_on(setting: str | None) -> bool:
    return setting in ("1", "true", "on")


def integer(setting: str | None, default: int = 0) -> int:
    return int(setting) if setting and setting.isdecimal() and len(setting) < 9 else default


def direct(holder: Element | None) -> Properties:
    """Only children are read: deeper down, a tracked change keeps the formatting as it used to be."""
    if holder is None:
        return {}
    settings = [*holder, *holder.iterfind(f"{W}numPr/*")]
    found = {_WANTED[str(child.tag)]: child.get(W + "val", "1") for child in settings if child.tag in _WANTED}
    fonts = holder.find(W + "rFonts")
    return found | {"font": font} if fonts is not None and (font := fonts.get(W + "ascii")) else found


class Styles:
    def __init__(self, styles: Element) -> None:
        self._styles = {style.get(W + "styleId", ""): style for style in styles.iterfind(W + "style")}
        self._resolved: dict[str, Properties] = {}
        self.defaults = direct(styles.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        self.normal = next(
            (
                key
                for key, s in self._styles.items()
                if is_on(s.get(W + "default")) and s.get(W + "type") == "paragraph"
            ),
            "",
        )

    def resolve(self, style_id: str) -> Properties:
        """Includes the style's `name`, which Word stores in English whatever language it shows."""
        if style_id not in self._resolved:
            properties: Properties = {}
            key = style_id
            for _ in range(MAX_INHERITANCE):
                if not key:
                    break
                style = self._styles.get(key)
                name = (value(style, "name") or key).lower().replace(" ", "")
                own = {"name": name}
                if name[:-1] == "heading" and name[-1] in "123456789":
                    own["outlineLvl"] = str(int(name[-1]) - 1)
                if style is not None:
                    own = direct(style.find(W + "pPr")) | direct(style.find(W + "rPr")) | own
                properties, key = own | properties, value(style, "basedOn")
            self._resolved[style_id] = properties
        return self._resolved[style_id]
