"""Fonts for labels in any script."""

from collections.abc import Iterator
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

USUAL = "DejaVu Sans"  # matplotlib ships it


def _system_fonts() -> Iterator[tuple[str, FT2Font]]:
    """Plain sans-serif ones first. matplotlib's own list would lack any that were installed after its first use."""
    for path in sorted(
        font_manager.findSystemFonts(), key=lambda path: ("Regular" not in path, "Sans" not in path, path)
    ):
        with suppress(RuntimeError, OSError):
            if (font := FT2Font(path)).scalable and "lastresort" not in font.family_name.replace(" ", "").lower():
                yield path, font


def families_for(text: str) -> tuple[list[str], set[str]]:
    """The families that between them have the text's signs, and the signs that no font on this machine has."""
    families, usual = [USUAL], font_manager.get_font(font_manager.findfont(USUAL))
    missing = {sign for sign in set(text) if sign.isprintable() and not usual.get_char_index(ord(sign))}
    for path, font in _system_fonts() if missing else ():
        if found := {sign for sign in missing if font.get_char_index(ord(sign))}:
            font_manager.fontManager.addfont(path)
            families, missing = [*families, font.family_name], missing - found
        if not missing:
            break
    return families, missing
