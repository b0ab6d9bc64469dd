import pytest

AMBIGUOUS = {
    "edge list": ("1 2\n2 3\n3 1\n4 1\n4 2", "--network directed"),
    "weighted edges": ("s,t,w\n1,2,0.5\n1,3,2\n3,1,1\n2,1,1", "--network directed"),
    "named edges": ("from,to\na,b\nb,c\na,c", "--network directed"),
    "edges with one fault": ("1 2\n2 3\n" * 20 + "3\n", "line 41"),
    "long table": ("user,item,n\nu1,a,2\nu1,b,1\nu2,a,1", "a long table"),
    "ratings": ("1 10 5 881250\n1 12 3 881251\n2 10 4 881255", "a long table"),
    "wide long table": ("order_id,item_id,a,b,c\n1,7,0,0,1\n1,8,1,1,0\n2,7,0,0,1", "a long table"),
    "adjacency": ("0 1 1\n1 0 0\n1 0 0", "--network undirected"),
    "named adjacency": (",a,b\na,1,1\nb,0,0", "--network undirected"),
    "records": ("red,big\nred,small\nblue,big", "--format categorical"),
    "records with gaps": ("r,big,x\ng,small,\nr,big,y\ng,big,\nr,small,x", "--format categorical"),
    "frequencies": ("a,b,n\n1,0,4\n0,0,3\n1,1,1\n0,0,7", "--format categorical"),
    "ticks": (",a,b,c\nw,x,,\ny,,x,\nz,x,,x\nv,,x,x", "gaps"),
    "triangle": ("0\n1 0\n1 1 0\n0 1 1 0", "--format matrix"),
    "blank between spaces": ("r0 97 63\nr1 52 93\nr2  87", "--format matrix"),
    "unsorted codes": ("9 2 7 4 5\n3 9 1 8 2\n7 5 2 1 9", "--format baskets"),
    "plot numbers": ("k,a,b,c,d\n101,0,1,4,2\n205,1,0,0,0\n103,1,1,2,0", "--label-column k"),
    "dates": ("May-1 1 2\nMay-1 2\nMay-2 1 3 4\nMay-2 3", "--label-column 1"),
    "quoted lists": ('id,items\n1,"a,b"\n2,a\n3,"b,c"', "several values"),
    "footer": ("1 2 3\n2 3\n1 4 5 6\n1\nEnd", "'End' on line 5"),
    "late comment": ("a b\n# more\nb c d\na", "'#' on line 2"),
    "sentences": ("The cat sat.\nIt was a dark night.\nHe left.", "running text"),
    "one comma": ("1 2\n2 3 4\n" * 5 + "1,5 2", "--separator space"),
}


@pytest.mark.parametrize("kind", AMBIGUOUS)
def test_a_file_that_could_be_something_else_is_not_read(refusal, kind):
    text, message = AMBIGUOUS[kind]
    assert message in refusal(text)


@pytest.mark.parametrize(
    ("text", "format_name", "shape"),
    [
        ("a b c\na b\nb c\nc\na c", "baskets", (5, 3)),
        ("bread,milk\nbread\nmilk,eggs", "baskets", (3, 3)),
        ("whole milk,bread\nwhole milk\nrye bread\nwhole milk", "baskets", (4, 3)),
        ("1 2 3\n1 2 4\n2 3 4\n1 3 4\n1 2", "baskets", (5, 4)),
        ("1,2,3\n2,3,\n1,,", "baskets", (3, 3)),
        ("1 3 5 7 9\n2 3 6 7 9\n1 4 5 8 9", "baskets", (3, 9)),
        ("My baskets\n1 2 3\n1 2\n4 2 3 1\n5", "baskets", (4, 5)),
        ("TID,Items\n1,bread,milk\n2,bread\n3,milk,eggs", "baskets", (3, 3)),
        ("a,b,Freq\n1,0,4\n0,0,3\n1,1,1\n0,1,7", "categorical", (15, 4)),
        (
            "hair,eye,Freq\nbrown,brown,9\nred,brown,2\nbrown,blue,4\nred,blue,3",
            "categorical",
            (18, 4),
        ),
        ("1 0 1\n0 1 1", "matrix", (2, 3)),
        ("a,b\n1,0\n0,0\n1,1", "matrix", (3, 2)),
        ("id,a,b\n7,0,1\n3,1,0\n5,1,1", "matrix", (3, 2)),
        ("group,yes,no\nx,3,4\ny,5,6\nz,1,1", "matrix", (3, 2)),
    ],
)
def test_a_file_with_one_sensible_reading_is_read(read, text, format_name, shape):
    reading = read(text)
    assert (reading.format, reading.matrix.shape) == (format_name, shape)
    assert f"Inferred the format: {format_name}." in reading.notes


def test_each_candidate_is_offered_and_works(read, refusal):
    text = "4 2\n2 3\n2 1\n4 1"
    for format_name, shape in (("baskets", (4, 4)), ("matrix", (4, 2))):
        assert f"--format {format_name} (format: {format_name})" in refusal(text)
        assert read(text, format=format_name).matrix.shape == shape
