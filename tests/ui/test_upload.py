import io
import re

import pandas as pd
import pytest

from gbviz.data import builtin
from gbviz.scenes import link
from gbviz.ui.runtime import cache
from tests.ui.driver import charts, go_to, open_app, texts, widget

QUICK = {"rate": 0.7, "depth": 1}


def table(**options):
    data = builtin.load("friedman", rows=70)
    frame = data.features.iloc[:, :4].assign(price=data.target).round(2)
    frame.loc[40, "price"] *= 10
    return frame.to_csv(index=False, **options).encode()


def upload(app, name, content):
    return app.file_uploader[0].upload(name, content).run()


def keys_of(visitor):
    return {key for own, key in (*cache._quick, *cache._slow) if own == visitor}


def test_an_upload_is_the_data_of_every_page_and_of_no_other_visitor():
    app = open_app("data", rounds=5, upto=1, repeats=1, **QUICK)
    shared = keys_of(None)
    upload(app, "mine.csv", table())
    assert app.dataframe[-1].value["Line"].iloc[0] == 42
    for page in ("rounds", "outliers", "losses", "bagging", "data"):
        chart = charts(go_to(app, page))[0]
        assert "mine.csv" in chart["title"] + chart["caption"]
    assert keys_of(None) <= shared
    assert keys_of(visitor := app.session_state.session.id)

    stranger = open_app(data="upload")
    assert not charts(stranger)
    assert "Upload" in texts([*stranger.info, *stranger.error])

    next(each for each in app.button if each.label.startswith("Remove")).click().run()
    assert not keys_of(visitor)


def test_a_failed_upload_leaves_the_table_before_it():
    app = upload(open_app("data", **QUICK), "good.csv", table())
    upload(app, "bad.xlsx", b"PK\x03\x04 not a workbook")
    assert "bad.xlsx was not read" in texts(app.error)
    assert charts(app)[0]["title"].startswith("good.csv")


def test_an_ambiguous_file_is_settled_by_the_option_that_the_message_names():
    rows = "".join(
        f"{day % 12 + 1:02}/{day * 7 % 11 + 1:02}/2024,{day * 37 % 23}\n" for day in range(40)
    )
    app = upload(open_app("data", **QUICK), "days.csv", f"day,sales\n{rows}".encode())
    assert "Day first" in texts(app.error)
    next(box for box in app.selectbox if box.label == "Day first").set_value(True).run()
    assert not app.error
    assert app.session_state.session.chosen["dayfirst"] is True
    assert charts(app)[0]["title"].startswith("days.csv")


def test_a_link_waits_for_its_file_and_then_applies_its_settings():
    app = open_app("data", data="upload", target=1, drop=0, **QUICK)
    assert "Upload the file" in texts(app.info)
    upload(app, "mine.csv", table(sep=";", decimal=","))
    assert (
        widget(app.selectbox, "target").format_func(widget(app.selectbox, "target").value) == "x2"
    )
    assert widget(app.multiselect, "use").value == [2, 3, 4]


def test_a_feature_can_be_left_out_and_brought_back():
    app = upload(open_app("data", **QUICK), "mine.csv", table())
    widget(app.multiselect, "use").set_value([0, 1]).run()
    assert "2 features" in texts(app.caption)
    widget(app.multiselect, "use").set_value([]).run()
    assert "No column is left" in texts(app.error)
    widget(app.multiselect, "use").set_value([3]).run()
    assert "1 feature." in texts(app.caption)


def test_the_public_limit_refuses_a_long_table(monkeypatch):
    monkeypatch.setenv("GBVIZ_PUBLIC", "1")
    app = upload(open_app("data", **QUICK), "long.csv", b"x,y\n" + b"1,2\n" * 30_000)
    assert "limit of 20,000 rows" in texts(app.error)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("auto-mpg.data", "398"),
        ("winequality-red.csv", "1,599"),
        ("Concrete_Data.xls", "1,030"),
        ("bike_day.csv", "731"),
        ("abalone.csv", "4,177"),
    ],
)
def test_real_tables_go_from_upload_to_verdict(shared_tables, name, rows):
    app = upload(open_app("data", rate=1, depth=1), name, (shared_tables / name).read_bytes())
    if name == "auto-mpg.data":
        widget(app.selectbox, "target").set_value(0).run()
    assert not app.error
    assert f"{rows} rows" in texts(app.caption)
    advice, stopping = texts(app.markdown), charts(app)[1]["finding"]
    loss, rounds = re.fullmatch(r"With (.+), stop after (\d+ rounds?)\.", stopping).groups()
    assert f"for {rounds} with {re.split(' on logs|, without', loss)[0]}, " in advice
    assert ("leak" in texts(app.warning)) == (name == "bike_day.csv")


def test_a_new_target_drops_what_was_in_the_old_ones_units():
    app = open_app("rounds", data="upload", delta=3, x=1, rounds=5, **QUICK)
    upload(app, "mine.csv", table())
    assert charts(app)[0]["title"].startswith("mine.csv")
    widget(go_to(app, "data").selectbox, "target").set_value(0).run()
    assert app.session_state.session.chosen.keys() == {"data", "file", "target", "rounds", *QUICK}


def workbook():
    frame, file = pd.read_csv(io.BytesIO(table())), io.BytesIO()
    with pd.ExcelWriter(file) as book:
        frame.to_excel(book, sheet_name="Old", index=False)
        frame[["price", "x2"]].add_prefix("new ").to_excel(book, sheet_name="New", index=False)
    return file.getvalue()


def shown(app, name):
    box = widget(app.selectbox, name)
    return box.format_func(box.value)


def test_a_reload_and_the_same_file_restore_the_view():
    app = upload(open_app("data", **QUICK), "mine.csv", table())
    widget(app.selectbox, "target").set_value(1).run()
    again = upload(
        open_app("data", **link.write(app.session_state.session.chosen)), "mine.csv", table()
    )
    assert charts(again) == charts(app)
    assert not again.warning
    assert not widget(again.selectbox, "split").set_value("time").run().error


def test_another_sheet_has_nothing_of_the_one_before():
    app = upload(open_app("data", **QUICK), "book.xlsx", workbook())
    widget(app.selectbox, "target").set_value(3).run()
    widget(app.selectbox, "tab").set_value(2).run()
    widget(app.selectbox, "split").set_value("time").run()
    assert (shown(app, "target"), list(app.error)) == ("new x2", [])


def test_the_groups_stay_when_a_feature_goes():
    frame = pd.read_csv(io.BytesIO(table()))
    frame.insert(2, "shop", list("abcdefghij") * 10)
    app = upload(open_app("data", **QUICK), "mine.csv", frame.to_csv(index=False).encode())
    widget(app.selectbox, "split").set_value("group").run()
    assert shown(app, "on") == "shop"  # the first column of text
    for features in ([1, 2, 3, 4], [1, 3]):
        widget(app.multiselect, "use").set_value(features).run()
        assert shown(app, "on") == "shop"
        assert "each 'shop' kept whole" in charts(app)[0]["caption"]


@pytest.mark.parametrize("file", [{"file": "0123abcd"}, {}], ids=["another file", "unnamed"])
def test_a_links_columns_never_land_on_another_file_in_silence(file):
    app = open_app("data", data="upload", target=0, drop=2, vs_delta=3, **file, **QUICK)
    upload(app, "mine.csv", table())
    assert ("starts afresh" if file else "went by position") in texts([*app.warning, *app.info])
    assert bool({"target", "drop", "vs_delta"} & app.session_state.session.chosen.keys()) != bool(
        file
    )


def test_a_link_whose_options_spoil_its_file_opens_on_the_same_error():
    app = upload(open_app("data", **QUICK), "mine.csv", table())
    widget(app.selectbox, "sep").set_value("space").run()
    fresh = upload(open_app("data", **app.query_params), "mine.csv", table())
    assert texts(fresh.error) == texts(app.error) != ""
    assert widget(fresh.selectbox, "sep").value == "space"


def test_a_single_column_is_refused_in_the_pages_own_words():
    app = upload(open_app("data", **QUICK), "good.csv", table())
    upload(app, "one.csv", b"y\n1\n2\n3\n")
    assert "only one column" in texts(app.error)
    assert charts(app)[0]["title"].startswith("good.csv")
    upload(app, "days.csv", b"day,y\n01/02/2024,1\n03/04/2024,5\n02/03/2024,2\n")
    assert "Set Day first" in texts(app.error)
    assert "--" not in texts(app.error)
