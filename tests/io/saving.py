"""Rows of cells, saved in each container."""

import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt


def delimited(rows, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def xlsx(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for at, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Tab{at + 1}")
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def xls(rows):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Tab1")
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            if cell in ("#N/A!", "#DIV/0!"):  # as xlwt spells them
                sheet.row(line).set_cell_error(column, cell)
            else:
                sheet.write(line, column, cell)
    book.save(file)
    return file.getvalue()


def parquet(rows, **settings):
    file = io.BytesIO()
    columns = {name: list(cells) for name, *cells in zip(*rows, strict=True)}
    pq.write_table(pa.table(columns), file, **settings)
    return file.getvalue()


def arff(rows):
    types = ["string" if isinstance(cell, str) else "numeric" for cell in rows[1]]
    header = [[f"@attribute '{name}' {kind}"] for name, kind in zip(rows[0], types, strict=True)]
    return delimited([["@relation r"], *header, ["@data"], *(map(repr, row) for row in rows[1:])])
