"""The Tanimoto kernel and the Gaussian process beside their peers. Run: python benchmarks/molecules.py"""

import itertools
import warnings

import numpy as np
from measuring import seconds
from rdkit import Chem, DataStructs
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, WhiteKernel

from foldbook.data.molecules.sets import chembl_series
from foldbook.models.gp import GaussianProcess
from foldbook.models.kernels import Tanimoto, tanimoto

RINGS = """c1ccc({})cc1 c1cccc({})c1 c1ccc({})nc1 c1cnc({})nc1 c1ccc({})s1 c1ccc({})o1 c1csc({})n1 c1cc({})no1
c1cc({})nn1C c1ccc2cc({})ccc2c1 c1ccc2[nH]c({})cc2c1 c1nc2ccc({})cc2s1 C1CCC({})CC1 C1CCOC({})C1 C1CC({})C1
C1CC(=O)NC({})C1 c1cc({})c2OCOc2c1 c1nnc({})o1 C1CCc2cc({})ccc21 c1cc({})nc2ccnn12""".split()  # noqa: SIM905
GROUPS = ["C", "OCC", "C(F)(F)F", "N5CCOCC5", "S(C)(=O)=O"]
LINKERS = """C({0})C(=O)N{1} C({0})NC(=O){1} N({0})C(=O)N{1} N({0})S(=O)(=O){1} C({0})OC(=O)N{1} O=C({0})N7CCN({1})CC7
O=C({0})NCCO{1} CC({0})NC(=O)C{1} O=C(C{0})N7CCC({1})C7 OC({0})CN(C)C{1}""".split()  # noqa: SIM905


def simulated_library() -> list[str]:
    """100,000 drug-like SMILES in random order: each linker between each pair of substituted rings."""
    sides = [ring.format(group) for ring in RINGS for group in GROUPS]
    library = [linker.format(*pair) for linker in LINKERS for pair in itertools.product(sides, repeat=2)]
    return [library[position] for position in np.random.default_rng(0).permutation(len(library))]


def fingerprints(smiles: list[str]) -> tuple[list[object], np.ndarray]:
    generator = GetMorganGenerator(radius=2, fpSize=2048)
    vectors = [generator.GetFingerprint(Chem.MolFromSmiles(text)) for text in smiles]
    packed = np.frombuffer(b"".join(map(DataStructs.BitVectToBinaryText, vectors)), np.uint8)
    return vectors, np.unpackbits(packed, bitorder="little").reshape(len(vectors), -1)


def kernel_row(vectors: list[object], bits: np.ndarray, rows: int, columns: int) -> str:
    left, right, against = bits[-rows:], bits[:columns], vectors[:columns]
    left_floats, right_floats = left.astype(np.float32), right.astype(np.float32)

    def bulk() -> None:
        result = np.empty((rows, columns))
        for row, vector in enumerate(vectors[-rows:]):
            result[row] = DataStructs.BulkTanimotoSimilarity(vector, against)

    ours = seconds(lambda: tanimoto(left, right))
    peers = (seconds(lambda: left_floats @ right_floats.T), seconds(bulk))
    return (
        f"| {rows:,} × {columns:,} | {ours:.2f} s | " + " | ".join(f"{t:.2f} s ({t / ours:.1f}×)" for t in peers) + " |"
    )


def gp_row() -> str:
    """scikit-learn's GP is given our kernel too, so that only the fitting differs."""
    series = chembl_series().head(1000)
    X, y = fingerprints(series["smiles"].tolist())[1].astype(float), series["activity"].to_numpy()
    ours = GaussianProcess("tanimoto", mean="average")
    theirs = GaussianProcessRegressor(ConstantKernel() * Tanimoto() + WhiteKernel(), normalize_y=True)
    own, peer = (seconds(lambda model=model: model.fit(X, y)) for model in (ours, theirs))
    gap = np.abs(ours.predict(X) - theirs.predict(X)).max()
    return f"| 1,000 ChEMBL molecules | {own:.3f} s | {peer:.2f} s ({peer / own:.1f}×) | {gap:.3f} |"


def main() -> None:
    warnings.simplefilter("ignore")
    print("| Tanimoto, simulated | foldbook | float32 product alone | RDKit bulk |\n|---|---:|---:|---:|")
    vectors, bits = fingerprints(simulated_library())
    for rows, columns in ((5000, 5000), (2000, 100_000)):
        print(kernel_row(vectors, bits, rows, columns), flush=True)
    print("\n| Fitting two variances | foldbook | scikit-learn | Largest difference |\n|---|---:|---:|---:|")
    print(gp_row())


if __name__ == "__main__":
    main()
