import bpy

growth = bpy.context.scene.growth

growth.style = "DEVELOP"
growth.even_pace = True
growth.youth = 0.3
growth.unfold = 1.0
growth.bloom = 0.7
growth.curl = 1.0
growth.sway = 0.1
growth.tip_length = 0.2
growth.tip_shape = 1.0
growth.girth = 0.0
growth.ease_in = 0.0
growth.ease_out = 0.5
growth.finish_together = False
growth.delay_variation = 0.0
growth.speed_variation = 0.0
growth.leaf_delay = 0.05
growth.leaf_duration = 0.25
