"""Characters of the symbol fonts, which store a tick as "ü" or as a private-use character."""

PRIVATE_USE = 0xF000

_FONTS = {
    "wingdings": dict(zip("üûþýx¨oqr§nŸ\x9fl·ØvàèJL(*", "✓✗☑☒☒☐☐☐☐▪■••●•➢•→→☺☹☎✉", strict=True)),
    "wingdings2": dict(zip("POÐRQST£\x97", "✓✗✗☑☒☒☒☐•", strict=True)),
    "webdings": dict(zip("ar", "✓✗", strict=True)),
    "symbol": {character: character for character in "0123456789 %&()+,./:;<=>[]±°"}
    | dict(zip("·Ö³£´¸-®¹»", "•✓≥≤×÷-→≠≈", strict=True)),
}


def is_picture_font(font: str) -> bool:
    """In such a font, even ordinary letters are pictures."""
    return font.lower().startswith(("wingdings", "webdings"))


def symbol(font: str, code: int) -> str | None:
    """None for a symbol that we do not know."""
    character = chr(code & 0xFF) if code >> 8 in (0, PRIVATE_USE >> 8) else chr(min(code, 0xFFFD))
    return " " if character.isspace() else _FONTS.get(font.lower().replace(" ", ""), {}).get(character)
