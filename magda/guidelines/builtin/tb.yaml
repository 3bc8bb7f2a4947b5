format: 1
name: tb
description: Screening for tuberculosis where there is no radiologist. It accepts many false alarms, to miss few cases.
author: Model-written from textbook radiology; not clinically reviewed.
diseases:
  # WHO allows a triage test 30% of false alarms.
  - {use: tuberculosis, name: Tuberculosis, false_alarms: 0.3}
