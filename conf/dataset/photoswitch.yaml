# Absorption wavelengths of 392 photoswitches (Griffiths et al.).
_target_: foldbook.data.molecules.sets.load_structures
name: photoswitch
path: study:photoswitch/Photoswitch.csv
target: E isomer pi-pi* wavelength in nm
smiles: SMILES
