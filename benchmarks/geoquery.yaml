about: GeoQuery as SQL (Zelle and Mooney 1996, Iyer et al. 2017, Finegan-Dollak et al. 2018; no licence is stated).
loader: wikiskill.suites.geoquery.loader:geoquery
options:
  sizes: {train: 60, validation: 40, test: 100}
download:
  geography.json: https://raw.githubusercontent.com/jkkummerfeld/text2sql-data/5050bad2309a93636ea4788d3660c9202bf11e0e/data/geography.json
  geography-db.added-in-2020.sqlite: https://raw.githubusercontent.com/jkkummerfeld/text2sql-data/5050bad2309a93636ea4788d3660c9202bf11e0e/data/geography-db.added-in-2020.sqlite
get: Get data/geography.json and data/geography-db.added-in-2020.sqlite from github.com/jkkummerfeld/text2sql-data.
settings:
  instruction: |-
    Write one SQLite query that answers the question. The tables are:
    border_info(state_name, border)
    city(city_name, population, country_name, state_name)
    highlow(state_name, highest_elevation, lowest_point, highest_point, lowest_elevation)
    lake(lake_name, area, country_name, state_name)
    mountain(mountain_name, mountain_altitude, country_name, state_name)
    river(river_name, length, country_name, traverse)
    state(state_name, population, area, country_name, capital, density)
  grader: wikiskill.suites.geoquery.grader:same_rows
