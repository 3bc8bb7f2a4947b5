format: 1
name: dust
llm: served-model
guidelines_digest: 4d828fcc92b6ed2ba6e6c32b1cb68e34ce07f6722bf4ba36ee34d06b0fc83f31
diseases:
- name: Pneumothorax
  term: pneumothorax
  urgency: urgent
  codes:
    snomed: '36118008'
    radlex: RID5352
  caveats:
    ap: In a patient who is lying down, air gathers in front of the lung and may show no pleural line.
  course: acute
  synonyms:
  - pneumothoraces
  - hydropneumothorax
  - pleural air
  - PTX
  findings:
  - name: a visible visceral pleural line
    role: decisive
    concept: pneumothorax
    positive: There is a visible visceral pleural line indicating pneumothorax.
    negative: There is no a visible visceral pleural line indicating pneumothorax.
    means: The lung's edge shows as a thin line only when air separates it from the chest wall.
    absence: This is the key sign, but a small pneumothorax, or one in a supine patient, may not show it.
    written_by_llm:
    - positive
    - negative
  - name: a peripheral lucency without lung markings
    role: supporting
    positive: There is a peripheral lucency without lung markings indicating pneumothorax.
    negative: There is no a peripheral lucency without lung markings indicating pneumothorax.
    means: Pleural air holds no vessels, so it looks darker and emptier than lung.
    absence: Vessels that reach the chest wall speak against a large pneumothorax.
    written_by_llm:
    - positive
    - negative
  - name: a deep sulcus sign
    role: supporting
    positive: There is a deep sulcus sign indicating pneumothorax.
    negative: There is no a deep sulcus sign indicating pneumothorax.
    means: In a supine patient, air gathers at the base and deepens the costophrenic angle.
    absence: This sign is expected only on supine films.
    written_by_llm:
    - positive
    - negative
  - name: retraction of the lung towards the hilum
    role: supporting
    positive: There is retraction of the lung towards the hilum indicating pneumothorax.
    negative: There is no retraction of the lung towards the hilum indicating pneumothorax.
    means: A lung that is no longer held to the chest wall shrinks towards its root.
    absence: A small pneumothorax leaves the lung nearly full.
    written_by_llm:
    - positive
    - negative
  sufficient: 2
- name: Effusion
  findings:
  - name: a fluid level with a meniscus
    role: decisive
    concept: pleural-effusion
    positive: There is a fluid level with a meniscus indicating Effusion.
    negative: There is no a fluid level with a meniscus indicating Effusion.
    means: This speaks for the disease.
    absence: The disease is less likely.
    written_by_llm:
    - means
    - absence
    - positive
    - negative
  - name: a blunted angle
    role: supporting
    positive: There is a blunted angle indicating Effusion.
    negative: There is no a blunted angle indicating Effusion.
    means: This speaks for the disease.
    absence: The disease is less likely.
    written_by_llm:
    - role
    - means
    - absence
    - positive
    - negative
  - name: a hidden diaphragm
    role: supporting
    positive: There is a hidden diaphragm indicating Effusion.
    negative: There is no a hidden diaphragm indicating Effusion.
    means: This speaks for the disease.
    absence: The disease is less likely.
    written_by_llm:
    - role
    - means
    - absence
    - positive
    - negative
  sufficient: 2
