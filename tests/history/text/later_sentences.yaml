# Model-written and model-labelled, after the rules were final and before any was read. Fit no rule to them.
# The labels are as in sentences.yaml.

radiology:
  "A shallow pneumothorax is visible along the right lateral chest wall.": {Pneumothorax: present}
  "Moderate volume left pleural fluid with passive atelectasis of the lower lobe.": {Effusion: present, Atelectasis: present}
  "The lungs are well aerated, with no focal consolidation or oedema.": {Consolidation: absent, Edema: absent}
  "No pleural effusion is evident on either side.": {Effusion: absent}
  "Mild cardiomegaly is unchanged; there is no overt pulmonary edema.": {Cardiomegaly: present, Edema: absent}
  "The cardiac silhouette is normal in size and contour.": {Cardiomegaly: absent}
  "A lobulated 5 cm mass abuts the left hilum.": {Mass: present}
  "The right upper lobe nodule has grown from 6 mm to 11 mm.": {Nodule: present}
  "Hazy left basal opacity could reflect early pneumonia.": {Pneumonia: uncertain}
  "A very small apical pneumothorax cannot be ruled out on this supine view.": {Pneumothorax: uncertain}
  "The left effusion has decreased considerably, though a little remains.": {Effusion: present}
  "The earlier right middle lobe consolidation has cleared completely.": {Consolidation: absent}
  "Almost total clearance of the perihilar edema.": {Edema: present}
  "Following insertion of the pigtail catheter the pneumothorax is barely visible.": {Pneumothorax: present}
  "No displaced rib fracture, but a small left hemothorax is present.": {Fracture: absent, Effusion: present}
  "Lines and tubes are unchanged, no pneumothorax, bibasilar atelectasis persists.": {Pneumothorax: absent, Atelectasis: present}
  "Calcified pleural plaques are compatible with earlier asbestos exposure.": {Pleural_Thickening: present}
  "No convincing free gas is shown beneath either hemidiaphragm.": {Pneumoperitoneum: absent}
  "Upper lobe predominant emphysema without a discrete nodule.": {Emphysema: present, Nodule: absent}
  "There is no sign of the pneumothorax described on Monday.": {Pneumothorax: absent}
  "The degree of pulmonary edema has not changed.": {Edema: present}
  "CT is recommended to exclude a central mass.": {}
  "Healed fractures of the right fourth and fifth ribs.": {Fracture: past}
  "Basal reticulation raises the possibility of early fibrosis.": {Fibrosis: uncertain}
  "INDICATION: Dyspnea, question effusion.\nFINDINGS: No effusion. Small hiatal hernia.": {Effusion: absent, Hernia: present}

british ward:
  "PTWR: CXR shows R basal consolidation, nil effusion.": {Consolidation: present, Effusion: absent}
  "Imp: IECOPD, no pneumonia on CXR.": {Emphysema: present, Pneumonia: absent}
  "Drain bubbling, lung not yet up, residual pneumothorax 2cm.": {Pneumothorax: present}
  "Post pacing CXR - leads ok, no pneumothorax.": {Pneumothorax: absent}
  "CXR: ?R sided effusion, for USS mane.": {Effusion: uncertain}
  "Treat as HAP, escalate to tazocin.": {Pneumonia: present}
  "Off oxygen, pulmonary oedema now settled.": {Edema: absent}
  "Not septic, CXR shows left lower lobe pneumonia.": {Pneumonia: present}
  "Nil acute on CXR, specifically nil consolidation.": {Consolidation: absent}
  "Mechanical fall, # L 8th and 9th ribs, no haemothorax.": {Fracture: present, Effusion: absent}
  "Safety-netted re signs of pneumothorax.": {}
  "Consented for pleural tap: pain, bleeding, pneumothorax.": {}
  "Mum had TB when he was little.": {}
  "Bilat ankle oedema, chest clear.": {}
  "D/w resp SpR - effusion too small to drain.": {Effusion: present}
  "Erect CXR: no air under diaphragm.": {Pneumoperitoneum: absent}
  "Prev pneumothorax aged 19, pleurodesed.": {Pneumothorax: past}
  "No better on abx, CXR now shows a large parapneumonic effusion.": {Effusion: present}

american ward:
  "CXR w/ new LLL infiltrate, no PTX.": {Infiltration: present, Pneumothorax: absent}
  "AM CXR: stable small R apical PTX, CT to water seal.": {Pneumothorax: present}
  "Hypoxia likely 2/2 pulm edema.": {Edema: uncertain}
  "CXR neg for PNA or effusion.": {Pneumonia: absent, Effusion: absent}
  "No e/o PTX s/p R IJ line.": {Pneumothorax: absent}
  "# Multifocal PNA - day 4 vanc/zosyn": {Pneumonia: present}
  "Low suspicion for TB.": {}
  "Will get CXR to eval for PTX.": {}
  "Mod L pleural eff, unchanged from prior.": {Effusion: present}
  "CXR w/o consolidation, +cardiomegaly.": {Consolidation: absent, Cardiomegaly: present}
  "Denies hemoptysis, imaging notable for RUL mass.": {Mass: present}
  "Hx of PNA in 2017.": {Pneumonia: past}
  "Bibasilar opacities, atelectasis vs PNA.": {Atelectasis: uncertain, Pneumonia: uncertain}
  "IS q1h for atelectasis prevention.": {}
  "PTX resolved, chest tube pulled.": {Pneumothorax: absent}
  "Extubated without incident, effusions improving on Lasix.": {Effusion: present}
  "Pt with active pulmonary TB on RIPE therapy.": {Tuberculosis: present}

indian:
  "Rt. CP angle obliterated - s/o pleural effusion.": {Effusion: uncertain}
  "No e/o any consolidation or cavitation in both lung fields.": {Consolidation: absent}
  "Cardiac size and configuration appear normal.": {Cardiomegaly: absent}
  "Cardiomegaly is noted with unfolding of aorta.": {Cardiomegaly: present}
  "Fluffy infiltrates seen in left upper zone, ? Koch's etiology.": {Infiltration: present, Tuberculosis: uncertain}
  "K/C/O PTB, on ATT since March.": {Tuberculosis: present}
  "Past h/o Koch's 12 yrs back, took full course.": {Tuberculosis: past}
  "Lt sided hydropneumothorax with ICD in situ.": {Pneumothorax: present, Effusion: present}
  "Adv: sputum CBNAAT to r/o TB.": {}
  "Bony cage is normal, no e/o fracture.": {Fracture: absent}
  "B/L emphysematous changes are seen.": {Emphysema: present}
  "Gross right pleural effusion causing mediastinal shift to opposite side.": {Effusion: present}
  "As compared to previous X-ray there is partial clearing of the consolidation.": {Consolidation: present}
  "Kindly correlate clinically to rule out pneumonia.": {}

templates:
  "Pleural effusion: Not present": {Effusion: absent}
  "PNEUMOTHORAX: YES (LEFT)": {Pneumothorax: present}
  "Atelectasis: mild, bibasilar": {Atelectasis: present}
  "Edema - no\nEffusion - yes\nPneumothorax - no": {Edema: absent, Effusion: present, Pneumothorax: absent}
  "Nodule (+)  Mass (-)": {Nodule: present, Mass: absent}
  "☑ Cardiomegaly ☐ Edema ☑ Effusion": {Cardiomegaly: present, Effusion: present}
  "Consolidation  Yes [ ]  No [x]": {Consolidation: absent}
  "Infiltrate: neg; Effusion: pos": {Infiltration: absent, Effusion: present}
  "LUNGS: No consolidation.\nPLEURA: Small right effusion.\nHEART: Not enlarged.": {Consolidation: absent, Effusion: present, Cardiomegaly: absent}
  "Fracture: ____": {}
  "Pneumothorax: not evaluated": {}
  "Free air: none detected": {Pneumoperitoneum: absent}
  "Active TB? Yes": {Tuberculosis: present}
  "effusion -ve / consolidation +ve": {Effusion: absent, Consolidation: present}
  "Not seen: pneumothorax, effusion": {Pneumothorax: absent, Effusion: absent}
  "Hernia ....... absent": {Hernia: absent}

other languages:
  "No se aprecia consolidación ni derrame.": foreign
  "Pequeño neumotórax apical derecho.": foreign
  "Absence de pneumothorax décelable.": foreign
  "Zustand nach Pneumothorax, aktuell kein Erguss.": foreign
  "Non segni di edema polmonare.": foreign
  "Não há sinais de edema.": foreign
  "Er is geen pneumothorax zichtbaar.": foreign
  "Inga tecken på pneumothorax.": foreign
  "Tidak tampak infiltrat maupun edema.": foreign
  "気胸は認めない。": foreign
