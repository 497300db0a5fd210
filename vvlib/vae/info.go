package vae

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/vv/vv/vvlib/images"
)

// info is what a colleague needs to know of a model.
type info struct {
	Kind      string      `json:"kind"`
	Method    string      `json:"method"`
	Size      images.Size `json:"size"`
	Hidden    []int       `json:"hidden"`
	Latent    int         `json:"latent"`
	Posterior string      `json:"posterior"`
	Training  Training    `json:"training"`
	// CalibrationImages is how many held-out images the anomaly score is ranked among; 0 if the model has none.
	CalibrationImages int `json:"calibration_images"`
}

// Info describes the model. The value prints as a few lines, and also marshals as JSON.
func (m *Model) Info() fmt.Stringer {
	d := m.description
	i := info{
		Kind: modelKind, Method: d.Settings.Method, Size: d.Size, Training: d.Training,
		Hidden: d.Settings.Hidden, Latent: d.Settings.Latent, Posterior: cmp.Or(d.Settings.Posterior, "normal"),
	}
	if d.Usual != nil {
		i.CalibrationImages = len(d.Usual.Scores)
	}
	return i
}

func (i info) String() string {
	anomalies := "It has no anomaly score; a new fit would give it one."
	if i.CalibrationImages > 0 {
		anomalies = fmt.Sprintf("Its anomaly score is calibrated on %d held-out images.", i.CalibrationImages)
	}
	return strings.Join([]string{
		fmt.Sprintf("A variational autoencoder (%s) of %s images.", i.Method, i.Size),
		fmt.Sprintf("Its layers have %v units, and its code has %d values with a %s posterior.",
			i.Hidden, i.Latent, i.Posterior),
		fmt.Sprintf("It was %s.", i.Training),
		anomalies,
	}, "\n")
}
