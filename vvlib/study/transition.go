package study

import "github.com/vv/vv/vvlib/train"

// These names go as soon as the image studies use the new ones.
type (
	Setting = conditions
	Task    = task
	Cell    = cell
	Runner  = trialRunner
	Budget  = train.Budget
)

func withLoaders(all []Study) []Study {
	for i := range all {
		if all[i].load == nil {
			all[i].load = all[i].Load
		}
	}
	return all
}
