channels:
  - conda-forge
dependencies:
  - python=3.12
  - imbalanced-learn
  - scikit-learn
  - pandas
  - pyarrow
  - pytorch-cpu
  - tensorflow-cpu
  - keras
