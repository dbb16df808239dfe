"""A view of any number of lines, of which only those in sight are drawn."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

_CUT = Strip([Segment("…")])


class Lines(ScrollView, can_focus=False):
    """A line that goes on beyond the left or the right edge has a mark there."""

    follows_end = False  # the last line stays in sight, unless the user has scrolled away from it
    _lines: Sequence[Text] = ()
    _is_at_end = True

    def show_lines(self, lines: Sequence[Text], width: int = 0) -> None:
        """With the `width` of the longest line, the view scrolls sideways too."""
        if lines != self._lines or width != self.virtual_size.width:
            self._lines, self.virtual_size = lines, Size(width, len(lines))
            self._is_at_end |= not lines
            self.refresh()
            self.call_after_refresh(self._follow_end)

    def on_resize(self) -> None:
        self._follow_end()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._is_at_end = new_value >= self.max_scroll_y

    def _follow_end(self) -> None:
        if self.follows_end and self._is_at_end:
            self.scroll_to(y=self.max_scroll_y, animate=False)

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        width = self.scrollable_content_region.width
        if top + y >= len(self._lines):
            return Strip.blank(width, self.rich_style)
        text = self._lines[top + y]
        strip = Strip(Segment.apply_style(text.render(self.app.console), self.app.console.get_style(text.style)))
        shown = strip.crop_extend(left, left + width, None)
        if strip.crop(0, left).text.strip():
            shown = _CUT + shown.crop(1, width)
        if strip.crop(left + width).text.strip():
            shown = shown.crop(0, width - 1) + _CUT
        return shown.apply_style(self.rich_style)
