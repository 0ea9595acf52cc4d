# Your own file. See docs/your-own-data.md, and docs/reading-files.md for the formats.
_target_: foldbook.data.table.load_table
path: null  # or {name: path, ...} to stack several files, with the name in a column `source`
target: null  # the column to predict, or a list of numeric or yes/no columns
task: null  # binary, multiclass, regression, count, ordinal or multilabel; null to infer it
positive: null  # the positive class of a binary target, or the event of interest
order: null  # ordered classes, from the lowest to the highest
event: auto  # the event indicator of a time to event; auto stops and asks if there seems to be one, none does not check
censored: null  # the values of the event indicator that mean censoring; null to infer them
start: null  # the start date of follow-up, if the target is a date
horizons: null  # the times at which to predict the risk; null for round numbers within the follow-up
group: auto  # the column that identifies each row's subject; auto detects it, none treats the rows as independent
time: auto  # the column that orders the rows; auto detects it, none shuffles the rows
fold: null  # a column with your own fold for each row
weight: null  # the column of sampling weights, for fitting and scoring
site: null  # the column of centres; each is tested after training on the others
smiles: auto  # a column of molecules; auto detects it by its name or its cells
text: []  # columns of free text, if they are not detected
categories: []  # numeric columns to treat as categorical
drop: []  # columns that are not features
keep: []  # columns that look like ids but are features
copies: together  # together keeps duplicate and near-duplicate rows in one fold; split does not
read: {}  # sep, header, encoding, decimal, date_order, sheet, skip, missing, missing_in, text; inferred where not set
