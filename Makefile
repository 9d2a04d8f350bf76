PYTHON ?= python3
BIN := .venv/bin
UNPACK := tar -C api/static/vendor --transform 's,.*/,,' -xzf
UNPACK_FOR_SITE := tar -C clients/web/vendor --transform 's,.*/,,' -xzf
# Workers take one test at a time, in the order that tests/conftest.py gives, so that they all finish together.
PYTEST := $(BIN)/pytest -n 3 --dist load --maxschedchunk 1
ADDRESS := $(if $(HOST),--host $(HOST)) $(if $(PORT),--port $(PORT))

# Under this variable, each process that the tests start would compile the project anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo test test-deployment test-production check generate vendor

run: .venv/ready  ## make run SOURCES=blogs.opml [HOST=0.0.0.0] [PORT=8000]
	@exec $(BIN)/blogwire up $(ADDRESS) $(if $(wildcard $(subst $() ,\ ,$(SOURCES))),'$(SOURCES)',$(foreach source,$(SOURCES),'$(source)'))

demo: .venv/ready  ## sample blogs on loopback, and their site at /site/
	@exec $(BIN)/python -m demo $(ADDRESS)

test: .venv/dev-ready  ## on SQLite, with no server
	$(PYTEST) -m 'not deployment and not packaging' $(ARGS)

test-deployment: .venv/dev-ready  ## on SQLite: upgrades, backups, mirrors, nginx, a full disk, killed processes
	$(PYTEST) -m deployment $(ARGS)

test-production: .venv/dev-ready  ## on a PostgreSQL and a Redis that it starts itself, with deployment
	$(BIN)/python -m tests.support.servers $(PYTEST) $(ARGS)

check: export BLOGWIRE_DATA_DIR = .venv/data
check: .venv/dev-ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/blogwire makemigrations --check --dry-run

generate: export BLOGWIRE_DATA_DIR = .venv/data
generate: .venv/dev-ready  ## the locks, the API schemas and the reference's generated tables
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header pyproject.toml --extra dev \
		--constraint requirements.txt --no-annotate -o requirements-dev.txt
	$(BIN)/blogwire schemas docs

# Later major versions of GraphiQL and React have no one file for a page to load.
vendor:  ## GraphiQL and React for the API's pages, and Temml and a maths font for the site, as they are published
	npm pack --silent --pack-destination .venv graphiql@4.1.2 react@18.3.1 react-dom@18.3.1
	$(UNPACK) .venv/graphiql-4.1.2.tgz package/graphiql.min.js package/graphiql.min.css package/LICENSE
	mv api/static/vendor/LICENSE api/static/vendor/graphiql.LICENSE
	$(UNPACK) .venv/react-dom-18.3.1.tgz package/umd/react-dom.production.min.js
	$(UNPACK) .venv/react-18.3.1.tgz package/umd/react.production.min.js package/LICENSE
	mv api/static/vendor/LICENSE api/static/vendor/react.LICENSE
	npm pack --silent --pack-destination .venv temml@0.14.0 @fontsource/stix-two-math@5.3.0
	$(UNPACK_FOR_SITE) .venv/temml-0.14.0.tgz package/dist/temml.min.js package/dist/Temml-Local.css \
		package/dist/Temml.woff2 package/LICENSE
	mv clients/web/vendor/LICENSE clients/web/vendor/temml.LICENSE
	$(UNPACK_FOR_SITE) .venv/fontsource-stix-two-math-5.3.0.tgz package/files/stix-two-math-latin-400-normal.woff2 \
		package/LICENSE
	mv clients/web/vendor/LICENSE clients/web/vendor/stix-two-math.LICENSE

.venv/ready: requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.txt -e .
	@touch $@

.venv/dev-ready: .venv/ready requirements-dev.txt tests/package.json
	$(BIN)/pip install -q -r requirements-dev.txt
	! command -v npm >/dev/null || npm install --silent --prefix tests --no-package-lock --ignore-scripts
	@touch $@
