import csv
import io
import re
import unicodedata

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

NAMES = ["温度", "压力 kPa", "mass, dry", "a;b", 'the "best"', "x1", "Höhe", "rate (%)", "p|q"]
LABELS = ["正常", "a b", "x,y", "u;v", 'say "hi"', "NA", "001", "=1+1", "<b>", "é", "two\nlines"]
NUMBERS = st.one_of(
    st.floats(-1e6, 1e6).map(lambda x: round(x, 4)), st.integers(-999, 999), st.floats(-1e30, 1e30)
)


@st.composite
def tables(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=6, unique=True))
    labels = draw(st.lists(st.sampled_from(LABELS), min_size=2, max_size=3, unique=True))
    measured = st.lists(NUMBERS, min_size=len(names) - 1, max_size=len(names) - 1)
    samples = draw(st.lists(measured, min_size=5, max_size=8))
    samples.append([0.25 * (i + 1) ** 2 + 0.1 for i in range(len(names) - 1)])  # shows the mark
    return [names, *([*row, labels[i % len(labels)]] for i, row in enumerate(samples))]


@settings(
    derandomize=True,
    deadline=None,
    max_examples=120,
    phases=[Phase.generate],  # shrinking a failure takes minutes
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    table=tables(),
    separator=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.booleans(),
    note=st.booleans(),
    gap=st.none() | st.integers(1, 6),
    margin=st.integers(0, 2),
)
def test_random_tables_survive_random_dialects(
    read,
    assert_holds,
    table,
    separator,
    decimal,
    encoding,
    line_end,
    quoting,
    title,
    note,
    gap,
    margin,
):
    lines = [
        table[0],
        *([*(str(x).replace(".", decimal) for x in r[:-1]), r[-1]] for r in table[1:]),
    ]
    if gap:
        lines.insert(gap, [])
    lines = [["实验数据"], []] * title + lines + [[], ["记录完毕"]] * note
    padding = [""] * margin * (separator != " ")
    text = io.StringIO()
    for line in lines:
        writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
        writer.writerow([*padding, *line, *padding])
    # Spaces between cells that hold other separators are ambiguous, so the option must settle it.
    mixed = separator == " " and re.search(r"[,;|]|two", text.getvalue())
    data = text.getvalue().replace("\n", line_end).encode(encoding)
    assert_holds(read(data, separator="space" if mixed else None), table)


def named(rows, names, labels):
    return [names, *([*row[:2], labels[i % 2]] for i, row in enumerate(rows[1:]))]


@pytest.mark.parametrize(
    ("encoding", "names", "labels"),
    [
        ("gbk", ["温度", "压力", "类别"], [1, 2]),
        ("gbk", ["a", "b", "c"], ["是", "否"]),
        ("gbk", ["a", "b", "c"], ["合格", "不合格"]),
        ("gbk", ["a", "b", "c"], ["甲", "乙"]),
        ("utf-8", ["№", "σ₁", "c"], ["α", "β"]),
        ("cp1252", ["Größe", "T (°C)", "Güte"], ["groß", "klein"]),
        ("cp1252", ["µm", "durée", "qualité"], ["très bon", "mauvais"]),
        ("cp1252", ["T (°C)", "area m²", "c"], ["a", "b"]),
        ("cp1252", ["año", "señal", "categoría"], ["pequeño", "grande"]),
        ("cp1252", ["T °C", "d µm", "c"], ["a", "b"]),
        ("cp932", ["温度", "圧力", "クラス"], ["正常", "異常あり"]),
        ("utf-16-le", ["温度", "b", "c"], ["正常", "磨损"]),
    ],
)
def test_encodings_that_are_detected(read, rows, as_csv, assert_holds, encoding, names, labels):
    table = named(rows, names, labels)
    assert_holds(read(as_csv(table).encode(encoding)), table)


@pytest.mark.parametrize(
    ("encoding", "names", "labels"),
    [
        ("cp949", ["온도", "압력", "종류"], ["정상", "고장"]),
        ("cp1251", ["масса", "длина", "класс"], ["норма", "износ"]),
        ("cp1253", ["πλάτος", "b", "c"], ["a", "b"]),
        ("cp950", ["溫度", "壓力", "類別"], ["正常", "磨損"]),
    ],
)
def test_other_encodings_are_named(read, rows, as_csv, assert_holds, encoding, names, labels):
    table = named(rows, names, labels)
    data = as_csv(table).encode(encoding)
    assert_holds(read(data, encoding=encoding), table)
    try:
        told = str(read(data))
    except ValueError as error:
        told = str(error)
    assert re.search(r"as in '.*' \(`encoding=`|name its encoding", told)


def test_accents_stored_either_way_are_one_label(read):
    labels = read("x,y\n1.5,é\n2.5," + unicodedata.normalize("NFD", "é")).y
    assert labels.tolist() == ["é", "é"]


@pytest.mark.parametrize("mark", [", ", " ; ", "  ", "，", " \t"])
def test_padded_and_wide_separators(read, rows, as_csv, assert_holds, mark):
    assert_holds(read(as_csv(rows, mark)), rows)


def test_spaces_inside_names_and_labels(read, rows, as_csv, assert_holds):
    rows = [["top width", "depth in mm", "kind"], *([*r[:2], f"{r[2]} 1"] for r in rows[1:])]
    for mark in (",", "\t", ";"):
        assert_holds(read(as_csv(rows, mark)), rows)
    rows = [rows[0], *([*row[:2], row[2][0]] for row in rows[1:])]
    assert_holds(read(as_csv(rows, "   ")), rows)


def test_tabs_doubled_to_line_columns_up(read, rows, as_csv, assert_holds):
    assert_holds(read(as_csv(rows, "\t").replace("\t17.25", "\t\t17.25")), rows)


def test_hints_that_programs_write(read, rows, as_csv, assert_holds):
    assert_holds(read("sep=:\n" + as_csv(rows, ":")), rows)
    assert_holds(read("# " + as_csv(rows, " ")), rows)
    assert_holds(read(as_csv(rows).replace("\n", "\r\r\n") + "\x1a"), rows)


def test_arff(read):
    head = "% note\n@relation r\n@attribute 'top width' real\n@ATTRIBUTE c {'a b',d}\n@data\n"
    table = read(head + "1.5,'a b'\n% comment\n2.5,d\n")
    assert (table.columns, table.y.tolist()) == (["top width", "c"], ["a b", "d"])
    assert table.rows.tolist() == [6, 8]


def test_a_text_file_named_xlsx(read, rows, as_csv, assert_holds):
    assert_holds(read(as_csv(rows), name="data.xlsx"), rows)


def test_a_header_without_the_name_of_its_first_column(read, rows, as_csv):
    label_first = [["width", "depth"], *([row[2], *row[:2]] for row in rows[1:])]
    table = read(as_csv(label_first), target=0)
    assert table.X.width.tolist() == [row[0] for row in rows[1:]]
    as_r_writes = [rows[0], *([f'"{i}"', *row] for i, row in enumerate(rows[1:], 1))]
    assert list(read(as_csv(as_r_writes, " ")).X) == ["width", "depth"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1.5,2.5,x\n1,5,2.5,y\n3.5,4.5,x\n2.5,1.5,y\n", "Row 3 has 4 cells"),
        ("1.5 2.5 1\n3.5 2\n4.5 5.5 1\n6.5 7.5 2\n", "Row 2 has 2 cells"),
        ("a,b,c\n1.5,2.5,1\n3.5,2\n4.5,5.5,1\n6.5,7.5,2\n", "Cell C3"),
        ("top width depth kind\n1.5 2.5 x\n3.5 4.5 y\n2.5 2.5 x\n", "4 names.*3 cells"),
        ("a,b\n1.5,2.5,3.5\n4.5,6.5,1.5\n7.5,1.5,2.5\n", "2 names.*3 cells"),
        ("a,b\n1,5,2,5\n4,5,6,5\n7,5,1,5\n", "2 names.*4 cells"),
        ('a,b\n1.5,x\n2.5,"y\n3.5,x\n4.5,y\n', "Row 3 has a quotation mark"),
        ("<html><table><tr><td>1</td></tr></table>", "web page"),
        ("# Created by Octave 8\n# name: x\n1 2\n", "save -v7"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "neither a workbook nor text"),
    ],
)
def test_rows_that_would_shift_and_foreign_files_are_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)
