export GOTOOLCHAIN := go1.27.3
export GOEXPERIMENT := simd

PYTHON ?= python3
NOTEBOOKS ?= $(sort $(wildcard notebooks/*.ipynb))
GOPLS := golang.org/x/tools/gopls@v0.23.0
KERNEL := .venv/share/jupyter/kernels/vv
# Links in .venv to the kernel, the HTML exporter and JupyterLab's settings, which are all in kernels/.
JUPYTER := $(KERNEL) .venv/etc/jupyter/jupyter_config.py .venv/share/jupyter/lab/settings/overrides.json

.PHONY: notebooks save-notebooks lab test test-kernels test-browser test-gpu test-slurm build dist clean

# Runs every notebook from scratch and writes build/site/index.html.
notebooks: $(JUPYTER)
	go build ./vvlib/notebook
	.venv/bin/python kernels/build_site.py --out build/site $(SITE_FLAGS) $(NOTEBOOKS)

# The same, and stores the outputs in the notebooks.
save-notebooks: SITE_FLAGS = --save
save-notebooks: notebooks

lab: $(JUPYTER) .venv/bin/gopls
	.venv/bin/python -m jupyterlab notebooks $(LAB_FLAGS)

test:
	go test ./...

# The site builder and the exporter, without a browser.
test-kernels: $(JUPYTER)
	.venv/bin/python -m unittest discover -s kernels -p test_site.py

# Drives JupyterLab, and opens every page of the stored book at two widths. Needs chromium on PATH, or in
# CHROMIUM. Leaves screenshots in build/screenshots.
test-browser: $(JUPYTER) .venv/bin/gopls .venv/installed-test
	go build ./vvlib/notebook
	.venv/bin/python -m unittest discover -s kernels -p test_browser.py $(TEST_FLAGS)

# Needs an NVIDIA GPU; see environment.md.
test-gpu:
	bench/gpu.sh

# Needs root, and Debian's slurm-wlm.
test-slurm: build
	bench/slurm/test.sh

build:
	go build -o bin/vv ./cmd/vv

# Archives for each platform, with checksums, in build/dist.
dist:
	cmd/dist.sh

clean:
	rm -rf bin build .venv

.venv/installed: kernels/requirements.txt
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

.venv/installed-test: kernels/requirements-test.txt | .venv/installed
	.venv/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

.venv/bin/gonb: go.mod | .venv/installed
	go build -o .venv/bin/ tool
	touch $@

.venv/bin/gopls: | .venv/installed
	GOBIN="$(CURDIR)/.venv/bin" go install $(GOPLS)
	# Fills gopls's cache. GoNB waits only 8 s for the first completion.
	$@ check vvlib/notebook/show.go

$(JUPYTER): | .venv/installed .venv/bin/gonb
	mkdir -p $(@D)
	ln -sfn "$(CURDIR)/kernels/$(@F)" $@
