import bpy

growth = bpy.context.scene.growth

growth.style = "EXTEND"
growth.even_pace = True
growth.youth = 0.8
growth.unfold = 1.0
growth.bloom = 0.5
growth.curl = 1.0
growth.sway = 0.3
growth.tip_length = 0.12
growth.tip_shape = 0.35
growth.girth = 0.5
growth.ease_in = 0.0
growth.ease_out = 0.0
growth.finish_together = False
growth.delay_variation = 0.3
growth.speed_variation = 0.35
growth.leaf_delay = 0.02
growth.leaf_duration = 0.15
