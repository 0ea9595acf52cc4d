import subprocess
import sys

import pytest

SCRIPT = """
import pickle, sys
from foldbook.models.lightgbm_library import lgb
assert "sklearn" not in sys.modules
booster_class = lgb.Booster
import lightgbm, numpy as np
from lightgbm import LGBMClassifier
from sklearn.base import clone
X = np.arange(100.0)[:, None]
model = pickle.loads(pickle.dumps(clone(LGBMClassifier(verbose=-1, n_jobs=1, n_estimators=20)).fit(X, X[:, 0] > 50)))
assert model.score(X, X[:, 0] > 50) > 0.9 and isinstance(model.booster_, booster_class)
assert lightgbm.cv({"objective": "binary", "verbose": -1, "num_threads": 1}, lightgbm.Dataset(X, X[:, 0] > 50), 2)
"""


@pytest.mark.slow
def test_the_wrappers_that_were_put_off_still_work():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
