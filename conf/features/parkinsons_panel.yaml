# features=parkinsons_schedule, and the latest values of the panel of Shi et al. 2015.
defaults: [parkinsons_schedule, _self_]
derive:
  proteins:
    _target_: foldbook.features.visits.measurements.Measurements
    panel:
      proteins: [P00450, P07333, P10451, P01033, P01008, P02647, P01024, Q92876]
      peptides: [GAYPLSIEPIGVR, EPGLC(UniMod_4)TWQSLR, WQEEMELYR, QPSSAFAAFVK, GLVSWGNIPC(UniMod_4)GSK]
