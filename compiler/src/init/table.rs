//! Delimited text: its titles, its header and its columns.

use std::collections::HashMap;

use jobc_runtime::format::LineEnd;
use jobc_runtime::format::delimited::Dialect;
use jobc_schema::MOST_COLUMNS;

use super::draft::{Column, Keys, shown};
use super::layout::{self, Row};
use super::sample::Sample;
use super::types::{self, Values};
use super::{Reading, names};
use crate::{Error, Result};

pub fn read(sample: &Sample) -> Result<Reading> {
    let mut keys = Keys::default();
    let dialect = layout::dialect(sample, &mut keys);
    let rows: Vec<Row> = layout::rows(sample, dialect.unwrap_or(Dialect::CSV)).collect();
    let line = |row: &Row| LineEnd::Any.count(&sample.text.as_bytes()[..row.start]) + 1;
    let text = |row: &Row| shown(sample.text[row.start..].split(['\r', '\n']).next().unwrap_or_default());

    let (titles, table) = rows.split_at(dialect.map_or(0, |_| count_titles(&rows)));
    let (first, rest) = table.split_first().ok_or_else(|| sample.lacks_records())?;
    if first.is_flawed {
        let advice = "close each quote, and double any quote within quotes";
        return Err(Error::failed(format!("line {} has quotes that cannot be read; {advice}", line(first))));
    } else if first.cells.len() > MOST_COLUMNS {
        let width = first.cells.len();
        return Err(Error::failed(format!(
            "its rows have {width} cells, and a job has at most {MOST_COLUMNS} columns"
        )));
    }
    if let Some(title) = titles.first() {
        keys.note(format!("The table seems to begin on line {}, after {}.", line(first), text(title)));
        keys.set("skipLines", line(first) - 1);
    }
    let heading = heading(first, rest);
    match heading {
        Heading::Proven => {}
        Heading::Likely => keys.note("The first row is taken for a header, which the sample cannot prove: check this."),
        Heading::Absent => keys.note(format!("The first row, {}, looks like a record, so it is read.", text(first))),
    }
    let header = (heading != Heading::Absent).then_some(first);
    keys.set("skipHeader", header.is_some());

    let records = if header.is_some() { rest } else { table };
    let within = records.iter().filter(|row| row.reach() <= first.cells.len());
    let width = within.map(Row::reach).fold(first.reach().max(1), usize::max);
    let (fitting, misfits): (Vec<&Row>, Vec<&Row>) = records.iter().partition(|row| fits(row, width));
    if let Some(misfit) = misfits.first() {
        keys.note(format!(
            "Rows that do not split into {width} cells are dirty. The sample has {}, the first on line {}: {}. \
             Mend them, or raise `errorLimit`.",
            misfits.len(),
            line(misfit),
            text(misfit)
        ));
    }
    let columns = columns(header, &fitting, width, &mut keys);
    Ok(Reading { keys, columns, records: records.len(), document: None })
}

fn fits(row: &Row, width: usize) -> bool {
    !row.is_flawed && row.cells.len() >= width && row.reach() <= width
}

fn cells<'a>(rows: &[&'a Row], index: usize) -> Vec<&'a str> {
    rows.iter().filter_map(|row| row.cells.get(index)).map(String::as_str).collect()
}

/// How many rows stand above the table. One that is as wide as the table may be a sparse record, unless a header follows.
fn count_titles(rows: &[Row]) -> usize {
    let median = |measure: fn(&Row) -> usize| {
        let mut sizes: Vec<_> = rows.iter().map(measure).filter(|&size| size > 1).collect();
        sizes.sort_unstable();
        sizes.get(sizes.len() / 2).copied().unwrap_or(0)
    };
    let (reach, filled) = (median(Row::reach), median(|row| row.filled().count()));
    let is_narrow = |row: &Row| row.cells.len() < reach && row.cells.len() <= (reach / 2).max(2);
    let is_comment =
        |row: &Row| row.cells.len() != reach && row.cells.first().is_some_and(|cell| cell.starts_with("# "));
    let is_sparse = |row: &Row| row.reach() < reach && row.filled().count() * 2 <= filled.max(2);
    let count = rows.iter().take_while(|row| is_narrow(row) || is_comment(row) || is_sparse(row)).count();
    match &rows[count..] {
        [first, rest @ ..] if count > 0 && heading(first, rest) != Heading::Absent => count,
        [] => 0,
        _ => rows.iter().take(count).take_while(|row| row.cells.len() == 1 || is_comment(row)).count(),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Heading {
    /// It has words above numbers or dates.
    Proven,
    Likely,
    Absent,
}

fn heading(first: &Row, rest: &[Row]) -> Heading {
    let others = rest.iter().filter(|row| fits(row, first.cells.len()) && row.cells != first.cells);
    let below: Vec<_> = others.take(200).collect();
    let (mut words_above_values, mut values, mut recurs) = (0, 0, false);
    for (index, cell) in first.cells.iter().enumerate().filter(|(_, cell)| !types::is_void(cell)) {
        let column: Vec<_> = cells(&below, index).into_iter().filter(|cell| !types::is_void(cell)).collect();
        if types::is_value(cell) {
            values += 1;
        } else if column.iter().filter(|cell| types::is_value(cell)).count() * 2 > column.len() {
            words_above_values += 1;
        }
        recurs |= column.contains(&cell.as_str());
    }
    let year = |cell: &String| cell.trim().parse::<u16>().ok().filter(|year| (1800..2200).contains(year));
    let years: Vec<_> = first.cells.iter().filter_map(year).collect();
    let lists_years = years.len() > 1 && years.len() == values && years.is_sorted_by(|a, b| a < b);
    match (words_above_values, values) {
        (1.., 0) => Heading::Proven,
        (1.., _) if words_above_values >= values => Heading::Likely,
        _ if !recurs && (values == 0 || lists_years) => Heading::Likely,
        _ => Heading::Absent,
    }
}

fn columns(header: Option<&Row>, rows: &[&Row], width: usize, keys: &mut Keys) -> Vec<Column> {
    let label = |index| header.and_then(|header| header.cells.get(index)).map_or("", |cell: &String| cell.trim());
    let values: Vec<_> = (0..width).map(|index| Values { label: label(index), cells: cells(rows, index) }).collect();
    let choices = types::choose(&values, keys);

    let mut counts = HashMap::<String, usize>::new();
    values.iter().for_each(|column| *counts.entry(column.label.to_lowercase()).or_default() += 1);
    let name = |index| if label(index).is_empty() { names::numbered(index) } else { label(index).to_owned() };
    let unique = names::unique(&(0..width).map(name).collect::<Vec<_>>());
    let column = |(index, (name, choice)): (usize, (String, _))| {
        let label = label(index);
        let is_findable = !label.is_empty() && counts.get(&label.to_lowercase()) == Some(&1);
        let source = if is_findable { ("header", names::literal(label).into()) } else { ("index", index.into()) };
        Column { source, name: names::path("", &name), choice }
    };
    unique.into_iter().zip(choices).enumerate().map(column).collect()
}
