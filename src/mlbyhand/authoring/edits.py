"""Replace a piece of a reference solution, however the two are laid out."""

import ast
import functools
import io
import re
import tokenize

from mlbyhand.errors import CourseError

_WORD_OR_SIGN = re.compile(r"\w+|\S")
_TRAILING_COMMA = re.compile(r",\s*\n\s*(?=[)\]}])")
_COMMENT = re.compile(r"(?m)^ *# .*\n| +# .*")


def edited(reference: str, edits: tuple[tuple[str, str], ...]) -> str:
    """Spacing, line breaks, comments and the kind of quotes count for nothing in the old text."""
    source = _one_statement_a_line(reference)
    for old, new in edits:
        # A line break at the end of the old text may be one that only wrapped a long statement.
        places = list(_pattern(old, "").finditer(source)) or list(
            _pattern(old, "?").finditer(source)
        )
        if len(places) != 1:
            raise CourseError(f"edits {old!r}, which occurs {len(places)} times, not once")
        source = source[: places[0].start()] + new + source[places[0].end() :]
    return source.rstrip()


@functools.cache
def _pattern(old: str, newline_count: str) -> re.Pattern[str]:
    code = _TRAILING_COMMA.sub("", _COMMENT.sub("", old))
    before, after = code[: -len(code.lstrip())], code[len(code.rstrip()) :]
    pieces = ["[\"']" if p in "\"'" else re.escape(p) for p in _WORD_OR_SIGN.findall(code)]
    start = r"\b" if before and code.lstrip()[:1].isalnum() else ""
    end = r"\b" if after and code.rstrip()[-1:].isalnum() else ""
    # White space at an end of the old text is replaced too, where the reference has it.
    before, after = (
        s.replace(" ", " ?").replace("\n", f"\n{newline_count}") for s in (before, after)
    )
    return re.compile(before + start + r"\s*".join(pieces) + end + after)


@functools.cache
def _one_statement_a_line(source: str) -> str:
    """The same code, indented by fours, without comments, docstrings or a formatter's additions."""
    tree = ast.parse(source)
    docstrings = {
        (node.body[0].lineno, node.body[0].col_offset)
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        and ast.get_docstring(node)
        and node.body[1:]
    }
    lines, depth = [], 0
    statement: list[tokenize.TokenInfo] = []
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type in (tokenize.INDENT, tokenize.DEDENT):
            depth += 1 if token.type == tokenize.INDENT else -1
        elif token.type == tokenize.NEWLINE:
            if statement[0].start not in docstrings:
                lines.append("    " * depth + _joined(statement))
            statement = []
        elif token.type not in (tokenize.COMMENT, tokenize.NL, tokenize.ENDMARKER):
            statement.append(token)
    return "\n".join([*lines, ""])


def _joined(tokens: list[tokenize.TokenInfo]) -> str:
    """One statement's tokens, less the brackets and commas that only serve to wrap it."""
    optional, opened = [], []
    for place, token in enumerate(tokens):
        if token.type == tokenize.OP and token.string in "([{":
            opened.append(place)
        elif token.type == tokenize.OP and token.string in ")]}":
            start = opened.pop()
            optional += [{place - 1}] if tokens[place - 1].string == "," else []
            is_wrapped = tokens[start + 1].start[0] > tokens[start].start[0]
            optional += [{start, place}] if is_wrapped and token.string == ")" else []
    dropped: set[int] = set()
    for places in optional:
        if _meaning(_text(tokens, dropped | places)) == (_meaning(_text(tokens, set())) or "?"):
            dropped |= places
    return _text(tokens, dropped)


def _text(tokens: list[tokenize.TokenInfo], dropped: set[int]) -> str:
    text = ""
    for place, token in enumerate(tokens):
        is_apart = place and token.start != tokens[place - 1].end
        is_bracketed = text.endswith(tuple("([{ ")) or token.string in tuple(")]}")
        text += " " if is_apart and not is_bracketed else ""
        text += "" if place in dropped else token.string
    return text.rstrip()


def _meaning(statement: str) -> str:
    """Its syntax tree, or nothing if it has none."""
    statement = re.sub(r"^elif\b", "if", statement)
    try:
        return ast.dump(ast.parse(statement + " pass" * statement.endswith(":")))
    except SyntaxError:
        return ""
