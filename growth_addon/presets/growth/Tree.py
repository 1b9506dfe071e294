import bpy

growth = bpy.context.scene.growth

growth.style = "DEVELOP"
growth.even_pace = True
growth.youth = 0.9
growth.unfold = 1.0
growth.bloom = 0.5
growth.curl = 0.5
growth.sway = 0.2
growth.tip_length = 0.2
growth.tip_shape = 0.5
growth.girth = 0.0
growth.ease_in = 0.0
growth.ease_out = 0.3
growth.finish_together = False
growth.delay_variation = 0.1
growth.speed_variation = 0.1
growth.leaf_delay = 0.05
growth.leaf_duration = 0.25
