"""What every study may ask of a person. An export's columns need this, and none of the storage."""

MINOR_BAND = "under 18"
DETAIL_CHOICES = {
    "handedness": ("right", "left", "both"),
    "age_band": (MINOR_BAND, "18-29", "30-44", "45-59", "60-74", "75 and over"),
    "gender": ("female", "male", "other"),
}
