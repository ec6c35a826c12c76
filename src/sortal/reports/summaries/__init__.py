"""From a sorted table to the answer: counts and shares by group, what differs, and what people say.

`page.summary_page` and `workbook.summary_workbook` show what `summarise` finds.
"""

from sortal.reports.summaries.sheet import Question
from sortal.reports.summaries.summary import Summary, summarise

__all__ = ["Question", "Summary", "summarise"]
