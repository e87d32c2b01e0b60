# With /srv/news as the folder that holds article-md.toml:
#   export ARTICLE_MD_DATA=/srv/news
#   prefect work-pool create article-md --type process
#   prefect deploy --all --prefect-file deployments/prefect.yaml
#   prefect worker start --pool article-md --limit 2
name: article-md

# The flow is imported from the package installed on the worker, so there is no code to fetch.
# Each run enters the worker's ARTICLE_MD_DATA, where relative paths start. A scheduled run takes up
# what has been edited in article-md.toml there. Any other does what its form shows, so deploy again.
pull:
  - article_md_flows.deployed.enter_data_folder: {}
  - article_md_flows.deployed.follow_settings:
      deployed: "{{ settings.file }}"

definitions:
  flow: &flow
    entrypoint: article_md_flows.convert:convert_articles
    work_pool:
      name: article-md
      job_variables:
        env:
          # A run that ends while the server is away keeps calling it for half an hour.
          PREFECT_CLIENT_MAX_RETRIES: "10"
    parameters: # Prefect takes no template for the whole table. Set them in article-md.toml.
      manifest: "{{ settings.all.manifest }}"
      output_dir: "{{ settings.all.output_dir }}"
      report_dir: "{{ settings.all.report_dir }}"
      paths: "{{ settings.all.paths }}"
      input_root: "{{ settings.all.input_root }}"
      workers: "{{ settings.all.workers }}"
      retries: "{{ settings.all.retries }}"
      task_mode: "{{ settings.all.task_mode }}"
      max_failure_rate: "{{ settings.all.max_failure_rate }}"
      force: "{{ settings.all.force }}"
      dry_run: "{{ settings.all.dry_run }}"
      limit: "{{ settings.all.limit }}"
      only_failed: "{{ settings.all.only_failed }}"
      dask_address: "{{ settings.all.dask_address }}"
      file_timeout: "{{ settings.all.file_timeout }}"
      extractor: "{{ settings.all.extractor }}"
      fallback_extractor: "{{ settings.all.fallback_extractor }}"
      tidy: "{{ settings.all.tidy }}"
      front_matter: "{{ settings.all.front_matter }}"
      curate: "{{ settings.all.curate }}"
      prune: "{{ settings.all.prune }}"
      max_prune_rate: "{{ settings.all.max_prune_rate }}"
      newest_per_url: "{{ settings.all.newest_per_url }}"
      report_rows: "{{ settings.all.report_rows }}"
      template: "{{ settings.all.template }}"
      site_rules: "{{ settings.all.site_rules }}"
      min_files: "{{ settings.all.min_files }}"
      min_new: "{{ settings.all.min_new }}"
      overwrite: "{{ settings.all.overwrite }}"
      keep_field: "{{ settings.all.keep_field }}"
      step: "{{ settings.all.step }}"
    # Runs take turns by themselves. The server's limit is a lease, which a restart strands.
    concurrency_limit: null

# The build step is told its deployment's name, so that it can keep the parameters saved in the UI.
deployments:
  - <<: *flow
    name: &daily daily
    build:
      - article_md_flows.deployed.read_settings: {id: settings, deployment: *daily}
    description: Converts {{ settings.all.manifest }} to {{ settings.all.output_dir }} every morning.
    schedules:
      - cron: "0 6 * * *"
        timezone: America/Sao_Paulo

  - <<: *flow
    name: &manual manual
    build:
      - article_md_flows.deployed.read_settings: {id: settings, deployment: *manual}
    description: Converts {{ settings.all.manifest }}, or a few pasted paths, to {{ settings.all.output_dir }}.
