import datetime

import polars as pl
import pytest

from sortal.errors import InputError
from sortal.tables.amounts import as_amounts
from sortal.tables.dates import as_dates


@pytest.mark.parametrize(
    "typed",
    [
        "2026-03-14", "2026-03-14T23:10:00+02:00", "2026/3/14", "20260314", "14/03/2026", "3/14/26 9:05 PM",
        "14.3.2026", "14 March 2026", "March 14th, 2026 at 10:00", "14-Mar-26", "14/Mar/26 9:05 AM", "46095",
        "1773480000", "Sat Mar 14 10:00:00 +0000 2026", "Sat, 14 Mar 2026 10:00:00 GMT", "2026年3月14日",
        "2026/03/14 9:05:00 PM GMT+1", "3/14/2026 9:05:00 a.m.", "14/03/2026 9am",
    ],
)  # fmt: skip
def test_dates_are_read_as_people_type_them(typed):
    assert as_dates(pl.Series([typed, ""])).to_list() == [datetime.date(2026, 3, 14), None]


def test_what_is_no_whole_date_is_not_guessed():
    assert as_dates(pl.Series(["soon", "14 March", "31/02/2026", "7", "Room 12"])).null_count() == 5
    assert as_dates(pl.Series(["Mar 2026", "2026-03", "03/2026"])).unique().to_list() == [datetime.date(2026, 3, 1)]


def test_another_cell_or_the_option_settles_which_comes_first():
    assert as_dates(pl.Series(["03/04/2026", "13/04/2026"]))[0].month == 4
    assert as_dates(pl.Series(["03/04/2026", "04/13/2026"]))[0].month == 3
    assert as_dates(pl.Series(["03/04/2026"]), "mdy")[0].month == 3
    assert as_dates(pl.Series(["03/04/2026"]), only_year=True)[0].year == 2026
    with pytest.raises(InputError, match=r"'03/04/2026' .* ambiguous.* --dates dmy"):
        as_dates(pl.Series(["03/04/2026", "2026-05-20"]))
    with pytest.raises(InputError, match="one order"):
        as_dates(pl.Series(["13/04/2026", "04/13/2026"]))


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        (["1,234", "5.5", "$ 3", "(2.50)", "−1"], [1234, 5.5, 3, -2.5, -1]),
        (["1.234", "5,5 €", "1 000,25"], [1234, 5.5, 1000.25]),
        (["US$ 4", "R$ 1.234,50"], [4, 1234.5]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["n/a", "nan", "inf", "", "1,2,3", "-", "12 or 13"], [None] * 7),
    ],
)
def test_amounts_are_read_as_people_type_them(typed, numbers):
    assert as_amounts(pl.Series(typed)).to_list() == numbers


def test_a_leading_zero_shows_a_decimal_point_even_where_commas_are_expected():
    assert as_amounts(pl.Series(["0.875", "1.250"]), decimal_comma=True).to_list() == [0.875, 1.25]
