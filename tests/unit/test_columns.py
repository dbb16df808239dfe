import pytest

from golemctl.top.views import column_widths

ROW = ["api-refactor", "blocked", "3s", "~/code/api", "main", "2", "1 file +1 -0 shared", "edit the file", "Delete?"]


@pytest.mark.parametrize("total", [60, 80, 120])
def test_the_question_keeps_a_third_and_changes_are_whole_or_absent(total):
    widths = column_widths([ROW], total)
    assert widths[-1] >= total // 3 and widths[6] in (0, len(ROW[6]))
