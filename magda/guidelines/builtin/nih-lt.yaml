format: 1
name: nih-lt
description: The 20 classes of NIH-CXR-LT, which are 19 diseases and No Finding. Each study gets one label.
author: Model-written from textbook radiology; not clinically reviewed.
single_label: true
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
  - {use: aortic calcification, name: Calcification of the Aorta}
  - {use: pneumomediastinum, name: Pneumomediastinum}
  - {use: pneumoperitoneum, name: Pneumoperitoneum}
  - {use: subcutaneous emphysema, name: Subcutaneous Emphysema}
  - {use: tortuous aorta, name: Tortuous Aorta}
