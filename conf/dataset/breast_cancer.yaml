# Wisconsin diagnostic breast cancer (Wolberg, Street and Mangasarian), 569 rows. Ships with scikit-learn.
_target_: foldbook.data.bundled.load_bundled
name: breast_cancer
target: diagnosis
positive: malignant
