format: 1
name: nih
description: The 14 diseases of NIH ChestX-ray14.
author: Model-written from textbook radiology; not clinically reviewed.
diseases:
  - {use: atelectasis, name: Atelectasis}
  - {use: cardiomegaly, name: Cardiomegaly}
  - {use: consolidation, name: Consolidation}
  - {use: pulmonary edema, name: Edema}
  - {use: pleural effusion, name: Effusion}
  - {use: emphysema, name: Emphysema}
  - {use: pulmonary fibrosis, name: Fibrosis}
  - {use: diaphragmatic hernia, name: Hernia}
  - {use: infiltration, name: Infiltration}
  - {use: lung mass, name: Mass}
  - {use: lung nodule, name: Nodule}
  - {use: pleural thickening, name: Pleural_Thickening}
  - {use: pneumonia, name: Pneumonia}
  - {use: pneumothorax, name: Pneumothorax}
