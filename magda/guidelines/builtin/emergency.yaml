format: 1
name: emergency
description: What a doctor alone at night must not miss.
author: Model-written from textbook radiology; not clinically reviewed.
diseases:
  - {use: tension pneumothorax, name: Tension Pneumothorax}
  - {use: pneumothorax, name: Pneumothorax}
  - {use: pneumoperitoneum, name: Pneumoperitoneum}
  - {use: misplaced endotracheal tube, name: Misplaced Endotracheal Tube}
  - {use: misplaced feeding tube, name: Misplaced Feeding Tube}
  - {use: thoracic aortic injury or dissection, name: Aortic Injury or Dissection}
  - {use: pneumomediastinum, name: Pneumomediastinum}
  - {use: pulmonary edema, name: Pulmonary Edema}
  - {use: tuberculosis, name: Tuberculosis}
  - {use: pneumonia, name: Pneumonia}
  - {use: pleural effusion, name: Pleural Effusion}
  - {use: fracture, name: Fracture}
