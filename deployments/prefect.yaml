# From the checkout:
#   prefect work-pool create article-md --type process
#   prefect deploy --all --prefect-file deployments/prefect.yaml
#   ARTICLE_MD_DATA=/srv/news prefect worker start --pool article-md --limit 2
name: article-md

# The flow is imported from the package installed on the worker, so there is no code to fetch.
# This step only enters the folder that the relative paths below start from. The worker's
# ARTICLE_MD_DATA names it when each run starts, so no path of the deploying machine is stored.
pull:
  - article_md_flows.deployed.enter_data_folder: {}

definitions:
  flow: &flow
    entrypoint: article_md_flows.convert:convert_articles
    work_pool:
      name: article-md
      job_variables:
        env:
          # A run that ends while the server is away keeps calling it for half an hour.
          PREFECT_CLIENT_MAX_RETRIES: "10"
    parameters:
      manifest: articles
      output_dir: markdown
      report_dir: reports
    # Runs take turns by themselves. The server's limit is a lease, which a restart strands.
    concurrency_limit: null

deployments:
  - <<: *flow
    name: daily
    description: Converts new and changed articles every morning.
    schedules:
      - cron: "0 6 * * *"
        timezone: America/Sao_Paulo

  - <<: *flow
    name: manual
    description: Start it from the UI, for the whole manifest or a few pasted paths.
