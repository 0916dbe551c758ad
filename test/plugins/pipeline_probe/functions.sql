-- What a session adds through these lasts until it ends, as do the functions.
CREATE FUNCTION pg_temp.add_phase(name text, stage text = 'analysis', async boolean = false,
    max_passes integer = NULL, enabled boolean = true, every_query boolean = false,
    before text = NULL, after text = NULL)
RETURNS void LANGUAGE c AS 'pipeline_probe', 'probe_add_phase';

CREATE FUNCTION pg_temp.add_rule(phase text, name text, does text, stage text = 'analysis')
RETURNS void LANGUAGE c AS 'pipeline_probe', 'probe_add_rule';
